#include <muster/mpi/trace/tree.hpp>

#include <muster/mpi/trace/slice_wire.hpp>
#include <muster/trace/matching/restarts.hpp>
#include <muster/trace/merge/merge.hpp>
#include <muster/trace/merge/slice_merger.hpp>

// A child's last message is always an end, good or bad, and its parent always sends it one release: after that end,
// or before it to make the child give up. So no message is left over, whoever fails.

namespace muster::mpi {
namespace {

constexpr int up_tag = Group::first_free_tag;
constexpr int release_tag = up_tag + 1;

enum class Content : std::uint8_t { slices, end, failure };

// Another process has failed, and will say why.
struct Abandoned {};

struct Child {
    int rank;
    bool has_ended = false;
    bool has_failed = false;

    // The next message of slices, behind its first byte.
    std::optional<Bytes> next(MPI_Comm communicator) {
        if (has_ended) {
            return std::nullopt;
        }
        Bytes message = receive(communicator, rank, up_tag);
        has_ended = static_cast<Content>(message[0]) != Content::slices;
        has_failed = static_cast<Content>(message[0]) == Content::failure;
        return has_ended ? std::nullopt : std::optional(std::move(message));
    }
};

class ChildStream : public trace::Stream {
public:
    ChildStream(MPI_Comm communicator, Child& child, std::size_t slice_bytes)
        : communicator_(communicator), child_(&child), slice_bytes_(slice_bytes) {}

    trace::SliceTask next() override {
        std::optional<Bytes> message = child_->next(communicator_);
        if (child_->has_failed) {
            throw Abandoned();
        }
        if (!message) {
            return nullptr;
        }
        return [bytes = std::move(*message)] {
            std::vector<trace::SlicePointer> parts;
            std::vector<trace::Segment> segments;
            for (ByteReader reader(ByteView(bytes).subspan(1)); !reader.at_end();) {
                append_segments(segments, *parts.emplace_back(get_slice(reader)));
            }
            return parts.size() == 1 ? parts[0] : std::make_shared<trace::Slice>(gather(std::move(segments)));
        };
    }

    [[nodiscard]] std::size_t slice_bytes() const override { return slice_bytes_; }

private:
    MPI_Comm communicator_;
    Child* child_;
    std::size_t slice_bytes_;
};

class Uplink : public trace::Sink {
public:
    Uplink(Group& group, int parent) : group_(&group), parent_(parent), outbox_(group.communicator(), up_tag) {}

    Commit prepare(trace::SlicePointer slice) override {
        Bytes message;
        put(message, Content::slices);
        put_slice(message, *slice);
        return [this, message = std::move(message)]() mutable {
            constexpr std::size_t window = 8;
            wait_until([&] { return is_released() || outbox_.pending() < window; });
            if (is_released_) {
                throw Abandoned();
            }
            outbox_.post(parent_, std::move(message));
        };
    }

    void finish() override {}

    void end(Content content) {
        Bytes message;
        put(message, content);
        outbox_.post(parent_, std::move(message));
        wait_until([&] { return is_released(); });
        outbox_.drain();
        group_->bytes_sent += outbox_.bytes_posted();
    }

private:
    bool is_released() {
        return is_released_ = is_released_ || try_receive(group_->communicator(), parent_, release_tag).has_value();
    }

    Group* group_;
    int parent_;
    Outbox outbox_;
    bool is_released_ = false;
};

trace::StreamPointer merged_with(Group& group, const SharedTrace& trace, std::span<Child> children) {
    if (children.empty()) {
        return trace.read();
    }
    const std::size_t bytes = trace::merged_slice_bytes(group.context(), trace.definitions().locations.size());
    std::vector<trace::Lane> lanes{{.memory = bytes, .open = [&](std::size_t) { return trace.read(); }}};
    for (Child& child : children) {
        lanes.push_back({.memory = bytes, .open = [&, bytes](std::size_t) {
                             return std::make_unique<ChildStream>(group.communicator(), child, bytes);
                         }});
    }
    return trace::merge_slices(group.context(), std::move(lanes), {.merged_bytes = bytes});
}

}  // namespace

void merge_up_tree(Group& group, const SharedTrace& trace, unsigned fan_in,
                   const std::function<std::unique_ptr<trace::Sink>()>& make_sink) {
    std::vector<Child> children;
    const std::int64_t first = std::int64_t{group.rank()} * fan_in + 1;
    for (std::int64_t rank = first; rank < std::min<std::int64_t>(first + fan_in, group.size()); ++rank) {
        children.push_back({.rank = static_cast<int>(rank)});
    }
    std::optional<Uplink> uplink;
    if (!group.is_root()) {
        uplink.emplace(group, (group.rank() - 1) / static_cast<int>(fan_in));
    }
    group.check();

    Content outcome = Content::failure;
    std::exception_ptr error;
    try {
        const std::unique_ptr<trace::Sink> sink = uplink ? nullptr : make_sink();
        trace::StreamPointer events = merged_with(group, trace, children);
        if (group.is_root() && trace.may_restart()) {
            events = trace::separate_runs(group.context(), std::move(events));
        }
        pump(group.context(), *events, uplink ? *uplink : *sink, trace.summary().total().events);
        outcome = Content::end;
    } catch (const Abandoned&) {
        outcome = Content::failure;
    } catch (...) {
        error = std::current_exception();
    }

    {
        Outbox releases(group.communicator(), release_tag);
        for (const Child& child : children) {
            releases.post(child.rank, {});
        }
        for (Child& child : children) {
            while (child.next(group.communicator())) {
            }
        }
    }
    if (uplink) {
        uplink->end(outcome);
    }
    if (error) {
        std::rethrow_exception(error);
    }
    group.check();
}

}  // namespace muster::mpi
