#include <muster/base/memory/ledger.hpp>
#include <muster/trace/stream.hpp>

#include <algorithm>

namespace muster::trace {
namespace {

class OneSlice : public Stream {
public:
    explicit OneSlice(SlicePointer slice) : bytes_(slice->size_in_bytes()), slice_(std::move(slice)) {}

    SliceTask next() override { return slice_ ? ready(std::move(slice_)) : nullptr; }
    [[nodiscard]] std::size_t slice_bytes() const override { return bytes_; }

private:
    std::size_t bytes_;
    SlicePointer slice_;
};

class Transformed : public Stream {
public:
    Transformed(StreamPointer inner, std::function<void(Slice&)> change)
        : inner_(std::move(inner)), change_(std::make_shared<std::function<void(Slice&)>>(std::move(change))) {}

    SliceTask next() override {
        SliceTask task = inner_->next();
        if (!task) {
            return task;
        }
        return [task = std::move(task), change = change_] {
            SlicePointer slice = task();
            (*change)(*slice);
            return slice;
        };
    }
    [[nodiscard]] std::size_t slice_bytes() const override { return inner_->slice_bytes(); }

private:
    StreamPointer inner_;
    std::shared_ptr<const std::function<void(Slice&)>> change_;
};

class Visiting : public Sink {
public:
    explicit Visiting(const std::function<void(const Slice&)>& visit) : visit_(&visit) {}

    Commit prepare(SlicePointer slice) override {
        return [this, slice = std::move(slice)] { (*visit_)(*slice); };
    }
    void finish() override {}

private:
    const std::function<void(const Slice&)>* visit_;
};

}  // namespace

SliceTask ready(SlicePointer slice) {
    return [slice = std::move(slice)]() mutable { return std::move(slice); };
}

StreamPointer transform(StreamPointer stream, std::function<void(Slice&)> change) {
    return std::make_unique<Transformed>(std::move(stream), std::move(change));
}

std::uint64_t pump(const Context& context, Stream& stream, Sink& sink, std::uint64_t events) {
    // For slices and for what sinks make of them; text is the largest.
    Claim claim(context);
    const std::size_t in_flight = claim.hold_some(4 * stream.slice_bytes(), 2, 2 * thread_count(context) + 2);
    std::uint64_t done = 0;
    run_pipeline(context, in_flight, [&]() -> Task {
        SliceTask make = stream.next();
        if (!make) {
            return nullptr;
        }
        return [&, make = std::move(make)]() -> Commit {
            SlicePointer slice = make();
            if (slice->empty()) {
                return nullptr;
            }
            const std::size_t count = slice->events.size();
            return [&, count, commit = sink.prepare(std::move(slice))] {
                if (commit) {
                    commit();
                }
                context.progress(done += count, events);
            };
        };
    });
    claim.hold(0);
    sink.finish();
    return done;
}

void for_each_slice(const Context& context, Stream& stream, const std::function<void(const Slice&)>& visit,
                    std::uint64_t events) {
    Visiting sink(visit);
    pump(context, stream, sink, events);
}

StreamPointer stream_of(SlicePointer slice) { return std::make_unique<OneSlice>(std::move(slice)); }

}  // namespace muster::trace
