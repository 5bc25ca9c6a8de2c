#include <muster/formats/trace/perfetto/module/timeline.hpp>

#include <fmt/core.h>

namespace muster::formats::perfetto {

using trace::Time;

void Timeline::enter(Time time, trace::NameId name, ByteView attributes) {
    states_.enter({.start = time, .name = name, .attributes = Bytes(attributes)});
    slices_.emplace_back();
}

void Timeline::write_begin(std::size_t position, Track track) {
    const trace::OpenState& state = states_.states()[position];
    packets_->add({.type = EventType::begin,
                   .track = track,
                   .time = slices_[position].extras().resumes_at.value_or(state.start),
                   .name = state.name,
                   .fallback = "state",
                   .attributes = state.attributes,
                   .flows = slices_[position].extras().starting_flows});
    slices_[position].begin = Begin::written;
    if (!slices_[position].extras().starting_flows.empty()) {
        slices_[position].own_extras().starting_flows.clear();
    }
}

// Of the states before `end` in the stack.
void Timeline::write_begins_at(Time time, std::size_t end) {
    std::size_t first = end;
    while (first > 0 && states_.states()[first - 1].start == time && slices_[first - 1].begin != Begin::written) {
        --first;
    }
    for (; first < end; ++first) {
        if (slices_[first].begin == Begin::waiting) {
            write_begin(first, thread_);
        }
    }
}

Track Timeline::lane_for(Time start, Time end) {
    auto lane = std::ranges::find_if(lanes_, [&](const Lane& other) { return other.free_from <= start; });
    if (lane == lanes_.end()) {
        lane = lanes_.insert(
            lane, {packets_->add_track(process_, fmt::format("{}, overlap {}", name_, lanes_.size() + 1), false)});
    }
    lane->free_from = end;
    return lane->track;
}

bool Timeline::leave(Time time, trace::NameId name, ByteView attributes) {
    const std::optional<std::size_t> found = states_.find(name);
    if (!found) {
        return false;
    }
    OpenState& own = slices_[*found];
    const Time start = states_.states()[*found].start;
    const std::span<OpenState> inner = std::span(slices_).subspan(*found + 1);
    Track track = thread_;
    if (own.begin == Begin::written) {
        // The states inside have to go elsewhere. One that has begun here too can only be cut in two.
        for (std::size_t position = *found + 1; position < slices_.size(); ++position) {
            if (std::exchange(slices_[position].begin, Begin::displaced) == Begin::written) {
                packets_->add({.type = EventType::end, .track = thread_, .time = time});
                slices_[position].own_extras().resumes_at = time;
            }
        }
    } else if (own.begin == Begin::displaced || !inner.empty()) {
        write_begin(*found, track = lane_for(start, time));
    } else {
        write_begins_at(start, *found + 1);
    }
    packets_->add({.type = EventType::end,
                   .track = track,
                   .time = time,
                   .attributes = attributes,
                   .flows = own.extras().passing_flows,
                   .ending_flows = own.extras().ending_flows});
    *weight_ -= own.extras().weight;
    states_.remove(*found);
    slices_.erase(slices_.begin() + static_cast<std::ptrdiff_t>(*found));
    return true;
}

void Timeline::add_instant(TrackEvent event) {
    write_begins_at(event.time, slices_.size());
    event.track = thread_;
    packets_->add(event);
}

// Perfetto follows a flow in the order of time, so it starts at a begin, and goes on at ends.
bool Timeline::tie(std::uint64_t flow, trace::FlowPhase phase) {
    constexpr std::size_t most_flows = 4096;
    if (slices_.empty()) {
        return false;
    }
    OpenState& slice = slices_.back();
    Extras& extras = slice.own_extras();
    const bool starts = phase == trace::FlowPhase::start;
    std::vector<std::uint64_t>& flows =
        starts ? extras.starting_flows : (phase == trace::FlowPhase::step ? extras.passing_flows : extras.ending_flows);
    if (flows.size() == most_flows || (starts && slice.begin == Begin::written)) {
        return false;
    }
    // The first pays for the `Extras`.
    const std::uint64_t weight = extras.weight == 0 ? 4 : 1;
    extras.weight += weight;
    *weight_ += weight;
    flows.push_back(flow);
    return true;
}

std::size_t Timeline::close_all(Time time) {
    const std::size_t open = slices_.size();
    while (!slices_.empty() && leave(time, states_.states().back().name, {})) {
    }
    return open;
}

}  // namespace muster::formats::perfetto
