#include <muster/trace/merge/recovery.hpp>

#include <muster/trace/attributes.hpp>
#include <muster/trace/merge/merge.hpp>
#include <muster/trace/merge/parts.hpp>

#include <ranges>

namespace muster::trace {

void add_recovered_leaves(Slice& slice, Location location, Time time, const StateStack& open) {
    Attributes mark;
    mark.add("recovered", true);
    for (const OpenState& state : std::views::reverse(open.states())) {
        slice.add(location, time, Kind::leave, state.name, {}, mark);
    }
}

Lane lane_of(Slice slice) {
    return {.first = slice.first_time(),
            .last = slice.last_time(),
            .memory = slice.size_in_bytes(),
            .open = [kept = std::make_shared<Slice>(std::move(slice))](std::size_t) { return stream_of(kept); }};
}

StreamPointer with_states_closed(const Trace& trace, std::size_t& closed) {
    OpenStates open;
    Quota quota = quota_for_listing(trace.context());
    for_each_slice(trace.context(), *trace.read(), [&](const Slice& slice) {
        open.replay(slice);
        quota.require(open.weight());
    });
    Slice leaves;
    const Summary& summary = trace.summary().value();
    for (const auto& [location, extent] : summary.locations) {
        add_recovered_leaves(leaves, location, extent.last, open.of(location));
    }
    closed = leaves.events.size();
    if (closed == 0) {
        return trace.read();
    }
    const auto all = std::make_shared<StreamPointer>(trace.read());
    std::vector<Lane> lanes{{.memory = (*all)->slice_bytes(),
                             .has_large_slices = true,
                             .open = [all](std::size_t) { return std::move(*all); }},
                            lane_of(std::move(leaves))};
    return merge(trace.context(), std::move(lanes), summary.locations.size());
}

}  // namespace muster::trace
