#include <muster/trace/query/extract.hpp>

#include <muster/trace/query/seeker.hpp>

#include <atomic>

namespace muster::trace {
namespace {

class Selection : public Stream {
public:
    Selection(const Trace& trace, const Filter& filter)
        : inner_(trace.read(narrowest_window(filter))),
          shared_(std::make_shared<Shared>(filter)),
          may_stop_(trace.summary().has_value()) {}

    SliceTask next() override {
        // A pipe is read to its end, so that whoever writes it does not fail.
        SliceTask task = may_stop_ && shared_->has_passed ? nullptr : inner_->next();
        if (!task) {
            return nullptr;
        }
        return [task = std::move(task), shared = shared_] {
            SlicePointer slice = task();
            if (slice->last_time() > shared->filter.window.last) {
                shared->has_passed = true;
            }
            shared->filter.apply(*slice);
            return slice;
        };
    }

    [[nodiscard]] std::size_t slice_bytes() const override { return inner_->slice_bytes(); }

private:
    struct Shared {
        explicit Shared(Filter chosen) : filter(std::move(chosen)) {}

        Filter filter;
        std::atomic<bool> has_passed = false;
    };

    StreamPointer inner_;
    std::shared_ptr<Shared> shared_;
    bool may_stop_;
};

// A slice, a stream that lies after it, and a slice that lies after that. Any of them may be null.
class Framed : public Stream {
public:
    Framed(SlicePointer head, StreamPointer body, SlicePointer tail)
        : head_(std::move(head)), body_(std::move(body)), tail_(std::move(tail)) {}

    SliceTask next() override {
        if (head_) {
            return ready(std::move(head_));
        }
        if (SliceTask task = body_ && !has_read_body_ ? body_->next() : nullptr) {
            return task;
        }
        has_read_body_ = true;
        return tail_ ? ready(std::move(tail_)) : nullptr;
    }

    [[nodiscard]] std::size_t slice_bytes() const override { return body_ ? body_->slice_bytes() : 0; }

private:
    SlicePointer head_;
    StreamPointer body_;
    SlicePointer tail_;
    bool has_read_body_ = false;
};

// The events at the window's first time, behind an enter for each earlier state that goes on past it. A state that
// ends just then is no part of the window.
SlicePointer opening(const Trace& trace, const Window& window) {
    const Time time = window.first;
    OpenStates open;
    Quota quota = quota_for_listing(trace.context());
    Quota edge(trace.context(), "events at the very time of --since", 256);
    Slice at_edge;
    Seeker seeker(trace);
    SliceScan scan =
        scan_window(seeker, {.first = time, .last = time, .ranks = window.ranks, .with_open_states = true});
    while (const SlicePointer slice = scan.next()) {
        Filter{.window = {.last = time, .ranks = window.ranks}}.apply(*slice);
        for (const Run& run : slice->runs) {
            StateStack& stack = open.of(run.location);
            stack.replay(*slice, events_within(*slice, run, {.last = time - 1}));
            const auto at_time = events_within(*slice, run, {.first = time});
            for (const Event& event : at_time) {
                const auto closed = event.kind() == Kind::leave ? stack.find(event.name) : std::nullopt;
                if (!closed || stack.states()[*closed].start == time) {
                    at_edge.add(run.location, *slice, event);
                }
                stack.replay(*slice, {&event, 1});
            }
        }
        quota.require(open.weight());
        edge.require(at_edge.size_in_bytes() / 64);
    }
    Slice enters = open.enters();
    Filter{.window = {.last = time - 1}}.apply(enters);
    for (Event& event : enters.events) {
        event.time = time;
    }
    std::vector<Segment> segments;
    append_segments(segments, enters);
    append_segments(segments, at_edge);
    return std::make_shared<Slice>(gather(std::move(segments)));
}

SlicePointer closing(const Trace& trace, const Window& window) {
    auto leaves = std::make_shared<Slice>();
    Seeker seeker(trace);
    const OpenStates open = open_after(seeker, window.last, window.ranks);
    for (const auto& [location, stack] : open.stacks()) {
        for (std::size_t depth = stack->states().size(); depth-- > 0;) {
            leaves->add(location, window.last + 1, Kind::leave, stack->states()[depth].name);
        }
    }
    return leaves;
}

}  // namespace

StreamPointer select_events(const Trace& trace, const Filter& filter) {
    if (filter.window.first > filter.window.last) {
        return std::make_unique<Framed>(nullptr, nullptr, nullptr);
    }
    return filter.is_everything() ? trace.read() : std::make_unique<Selection>(trace, filter);
}

StreamPointer extract(const Trace& trace, const Filter& filter) {
    const Window& window = filter.window;
    const Extent all = extent_of(trace);
    if (window.first > std::min(window.last, all.last)) {
        return select_events(trace, filter);
    }
    const Filter by_name{.names = filter.names, .kinds = filter.kinds, .threads = filter.threads};
    SlicePointer head;
    SlicePointer tail;
    Filter inside = filter;
    if (window.first > all.first) {
        by_name.apply(*(head = opening(trace, window)));
        inside.window.first = window.first == latest_time ? latest_time : window.first + 1;
    }
    if (window.last < all.last) {
        by_name.apply(*(tail = closing(trace, window)));
    }
    StreamPointer body = head && window.first == window.last ? nullptr : select_events(trace, inside);
    return std::make_unique<Framed>(std::move(head), std::move(body), std::move(tail));
}

Definitions definitions_for(const Trace& trace, const Filter& filter) {
    const RankSet& ranks = filter.window.ranks;
    Definitions definitions = trace.definitions();
    std::erase_if(definitions.locations, [&](const LocationInfo& info) { return !filter.admits(info.location); });
    std::erase_if(definitions.corrections, [&](const Correction& correction) {
        return correction.rank != Correction::all_ranks && !ranks.contains(correction.rank);
    });
    return definitions;
}

}  // namespace muster::trace
