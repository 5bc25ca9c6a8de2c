#include <muster/plot/trace/lane_walk.hpp>

#include <muster/base/fail.hpp>

namespace muster::plot {

LaneWalk::LaneWalk(const trace::Trace& trace, trace::Filter filter)
    : trace_(&trace), filter_(std::move(filter)), depth_(std::exchange(filter_.depth, {}).value_or(SIZE_MAX)) {
    if (depth_ != SIZE_MAX) {
        chosen_.names = std::exchange(filter_.names, {});
    }
    const trace::Window& window = filter_.window;
    for (const auto& [location, extent] : trace.summary()->locations) {
        if (window.ranks.contains(location.rank)) {
            lanes_.push_back(location);
        }
    }
    const trace::Extent all = trace.summary()->total();
    first_ = std::max(window.first, all.first);
    last_ = window.last < all.last ? window.last + 1 : all.last;
    if (lanes_.empty() || first_ > std::min(window.last, all.last)) {
        fail(Fault::usage, "there is nothing to plot: {}",
             all.events == 0 ? "the trace has no events" : "the filter leaves none of the trace");
    }
}

}  // namespace muster::plot
