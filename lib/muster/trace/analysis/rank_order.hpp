#pragma once

#include <muster/trace/slice.hpp>

#include <algorithm>

namespace muster::trace {

/// Calls `visit(run, events)` with all of a grouped slice, so that the events of each rank come in the order of their
/// times, across its threads. That is cheaper than the total order.
template <class Visit>
void for_each_in_rank_order(const Slice& slice, const Visit& visit) {
    std::vector<Position> order;
    for (std::uint32_t first = 0, end = 0; first < slice.runs.size(); first = end) {
        while (end < slice.runs.size() && slice.runs[end].location.rank == slice.runs[first].location.rank) {
            ++end;
        }
        if (end == first + 1) {
            visit(first, slice.events_of(slice.runs[first]));
            continue;
        }
        order.clear();
        for (std::uint32_t run = first; run < end; ++run) {
            for (std::uint32_t event = slice.runs[run].begin; event < slice.runs[run].end; ++event) {
                order.push_back({.event = event, .run = run});
            }
        }
        std::ranges::stable_sort(order, {}, [&](Position at) { return slice.events[at.event].time; });
        for (const Position at : order) {
            visit(at.run, std::span(&slice.events[at.event], 1));
        }
    }
}

}  // namespace muster::trace
