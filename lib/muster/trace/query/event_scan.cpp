#include <muster/trace/query/event_scan.hpp>

namespace muster::trace {
namespace {

Window window_for(const Filter& filter) {
    Window window = narrowest_window(filter);
    window.with_open_states = filter.depth.has_value();
    return window;
}

}  // namespace

EventScan::EventScan(Seeker& seeker, Filter filter)
    : filter_(std::move(filter)),
      slices_(scan_window(seeker, window_for(filter_))),
      quota_(quota_for_following(seeker.trace().context())) {}

bool EventScan::next(EventRow& row) {
    while (taken_ == order_.size()) {
        slice_ = slices_.next();
        if (!slice_) {
            return false;
        }
        if (filter_.depth) {
            keep_depth();
        }
        filter_.apply(*slice_);
        order_ = time_order(*slice_);
        taken_ = 0;
    }
    const Position at = order_[taken_++];
    const Event& event = slice_->events[at.event];
    row.time = event.time;
    row.location = slice_->runs[at.run].location;
    row.kind = event.kind();
    row.name = event.name;
    row.detail = slice_->detail(event);
    row.attributes.clear();
    row.attributes.append(slice_->attributes(event));
    return true;
}

void EventScan::keep_depth() {
    quota_.require(open_.weight());
    Slice kept;
    for (const Run& run : slice_->runs) {
        if (!filter_.admits(run.location)) {
            continue;
        }
        StateStack& stack = open_.of(run.location);
        for (const Event& event : slice_->events_of(run)) {
            std::optional<std::size_t> depth;
            if (event.kind() == Kind::enter) {
                depth = stack.states().size();
                stack.enter({.start = event.time, .name = event.name});
            } else if (event.kind() == Kind::leave) {
                depth = stack.find(event.name);
                if (depth) {
                    stack.remove(*depth);
                }
            }
            if (depth == filter_.depth) {
                kept.add(run.location, *slice_, event);
            }
        }
    }
    *slice_ = std::move(kept);
}

}  // namespace muster::trace
