#include <muster/plot/trace/lane_walk.hpp>

#include <muster/base/fail.hpp>
#include <muster/trace/analysis/name_kinds.hpp>
#include <muster/trace/definitions.hpp>

#include <fmt/core.h>

#include <numeric>

namespace muster::plot {

LaneWalk::LaneWalk(const trace::Trace& trace, trace::Filter filter)
    : trace_(&trace), filter_(std::move(filter)), depth_(std::exchange(filter_.depth, {}).value_or(SIZE_MAX)) {
    const std::vector<trace::Name>& names = trace.definitions().names;
    if (filter_.names.empty() && std::ranges::any_of(names, trace::is_bookkeeping)) {
        std::ranges::transform(names, std::back_inserter(filter_.names), std::not_fn(trace::is_bookkeeping));
        hides_bookkeeping_ = true;
    }
    if (depth_ != SIZE_MAX) {
        chosen_.names = std::exchange(filter_.names, {});
    }
    const trace::Window& window = filter_.window;
    for (const auto& [location, extent] : trace.summary()->locations) {
        if (filter_.admits(location)) {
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

void LaneWalk::keep(std::vector<trace::Location> lanes, const trace::Extent& of_states) {
    if (trace::Window& window = filter_.window; hides_bookkeeping_ && of_states.first < of_states.last) {
        first_ = window.first = window.first == trace::earliest_time ? of_states.first : first_;
        last_ = window.last == trace::latest_time ? of_states.last : last_;
        window.last = last_ - 1;
    }
    if (lanes != lanes_) {
        filter_.threads = lanes_ = std::move(lanes);
    }
}

std::size_t LaneWalk::lane_of(trace::Location location) const {
    return static_cast<std::size_t>(std::ranges::lower_bound(lanes_, location) - lanes_.begin());
}

std::size_t LaneWalk::rank_count() const {
    return std::inner_product(lanes_.begin() + 1, lanes_.end(), lanes_.begin(), std::size_t{1}, std::plus(),
                              [](auto a, auto b) { return a.rank != b.rank ? 1U : 0U; });
}

std::string LaneWalk::label_of(std::size_t lane, bool with_thread) const {
    const trace::Location location = lanes_[lane];
    const std::string_view name = trace::short_name(trace::name_of_thread(trace_->definitions(), location));
    return with_thread ? fmt::format("{}.{}{}{}", location.rank, location.thread, name.empty() ? "" : " ", name)
                       : std::to_string(location.rank);
}

}  // namespace muster::plot
