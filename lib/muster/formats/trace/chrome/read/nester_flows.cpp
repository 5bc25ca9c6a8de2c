// How `Nester` gives each flow the slice that Perfetto gives it.

#include <muster/formats/trace/chrome/read/nester.hpp>

#include <muster/formats/trace/chrome/common/roles.hpp>

#include <algorithm>

namespace muster::formats::chrome {

using trace::Kind;
using viewer::Binding;

// Only a step makes the order matter.
std::uint32_t Nester::next_tie(trace::FlowPhase phase) {
    if (phase == trace::FlowPhase::start) {
        return 0;
    }
    has_step_ = has_step_ || phase == trace::FlowPhase::step;
    ++hops_;
    return has_step_ ? hops_ - 1 : 0;
}

void Nester::hold_flow(const Record& flow) {
    Held& held = tracks_[flow.track].flows.emplace_back(hold(flow));
    if (!flow.payload.empty() && binds_to_next(flow.payload)) {
        held.hints.binding = Binding::next;
    } else {
        held.hints.tie = next_tie(static_cast<trace::FlowPhase>(flow.variant));
    }
}

void Nester::release_flows(std::uint32_t track, std::uint64_t before) {
    std::vector<Held>& flows = tracks_[track].flows;
    std::size_t& gone = tracks_[track].flows_gone;
    for (; gone < flows.size() && flows[gone].record.position < before; ++gone) {
        place_flow(flows[gone]);
    }
    if (gone == flows.size()) {
        flows.clear();
        gone = 0;
    }
}

// Some writers put a flow before its slice. So the first slice of a time lets only those pass that bind to the next.
void Nester::release_flows_for_slice(const Record& slice) {
    Track& track = tracks_[slice.track];
    if (track.last_start == slice.time) {
        return release_flows(slice.track, slice.position);
    }
    const auto passes = [&](const Held& flow) {
        return flow.hints.binding == Binding::next && flow.record.position < slice.position;
    };
    const std::span<Held> rest = std::span(track.flows).subspan(track.flows_gone);
    if (std::ranges::any_of(rest, passes)) {
        for (const auto end = std::ranges::stable_partition(rest, passes).begin();
             Held & flow : std::span(rest.begin(), end)) {
            place_flow(flow);
            ++track.flows_gone;
        }
    }
}

// As in Perfetto, a flow belongs to the slice that started last, on whichever row that is, and even if it is over.
// Only an end takes a slice out of its sight.
void Nester::place_flow(Held& flow) {
    Record& record = flow.record;
    record.payload = flow.payload;
    const Track& track = tracks_[record.track];
    const bool is_next = flow.hints.binding == Binding::next;
    const std::uint32_t row = track.latest && !is_next ? track.latest->row : row_at(record.track, 0);
    close_slices(row, record.time, false);
    if (!is_next && track.latest && (track.latest->is_instant || track.latest->end < record.time)) {
        flow.hints.binding = Binding::previous;
    } else if (!is_next && stacks_[row].open.empty()) {
        flow.hints.binding = Binding::none;
    }
    emit_flow(row, record, track.is_own ? viewer::FlowHints() : flow.hints);
}

// Perfetto never forgets a flow, and so passes over a second start with its name and id.
void Nester::emit_flow(std::uint32_t row, const Record& flow, viewer::FlowHints hints) {
    if (!tracks_[rows_[row].track].is_own) {
        const bool starts = flow.type != Record::Type::own_flow && hints.binding != Binding::none &&
                            static_cast<trace::FlowPhase>(flow.variant) == trace::FlowPhase::start;
        if (pass_.census != nullptr) {
            pass_.census->add(flow.name, flow.number);
        }
        if (starts && pass_.census != nullptr) {
            pass_.census->add_start(flow.name, flow.number);
        } else if (starts && !pass_.flows->repeats.empty() && pass_.flows->repeats[flow_starts_++]) {
            hints.binding = Binding::none;
        }
    }
    const trace::Detail detail{.number = flow.number, .variant = flow.variant};
    if (pass_.output == nullptr || (hints.binding == Binding::enclosing && hints.tie == 0)) {
        return emit(row, flow.time, Kind::flow, flow.name, flow.payload, detail);
    }
    emit(row, flow.time, Kind::flow, flow.name, with_attributes(flow.payload, hints.attributes()), detail);
}

}  // namespace muster::formats::chrome
