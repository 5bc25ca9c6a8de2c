#include <muster/formats/trace/chrome/common/tracks.hpp>

#include <algorithm>

namespace muster::formats::chrome {

using trace::Kind;

Tracks::Tracks(const Context& context, const trace::Definitions& definitions)
    : quota_(trace::quota_for_following(context)), enters_(context), used_names_(definitions.names.size()) {
    for (const trace::LocationInfo& info : definitions.locations) {
        locations_[info.location].info = info;
    }
}

// An event's tag is its slice's number and its place there, so a location's tags ascend.
std::optional<std::uint32_t> Tracks::leave(OfLocation& location, trace::StateStack& stack, trace::NameId name,
                                           std::uint64_t tag) {
    const std::optional<std::size_t> position = stack.find(name);
    if (!position) {
        return Mark::alone;
    }
    const std::uint64_t entered = stack.remove(*position).tag;
    if (*position == stack.states().size()) {
        return std::nullopt;
    }
    auto side = std::ranges::find_if(location.sides, [&](std::uint64_t left) { return left < entered; });
    side = side == location.sides.end() ? location.sides.emplace(side) : side;
    *side = tag;
    const auto track = static_cast<std::uint32_t>(side - location.sides.begin() + 1);
    enters_.add({.tag = entered, .track = track});
    return track;
}

Buffer<Mark> Tracks::add(const trace::Slice& slice) {
    const std::uint64_t first_tag = slices_++ << 32U;
    Buffer<Mark> marks;
    for (const trace::Run& run : slice.runs) {
        OfLocation& location = locations_[run.location];
        location.info.location = run.location;
        trace::StateStack& stack = open_.of(run.location);
        for (std::uint32_t at = run.begin; at < run.end; ++at) {
            const trace::Event& event = slice.events[at];
            used_names_[event.name] = true;
            if (event.kind() == Kind::enter) {
                stack.enter({.start = event.time, .name = event.name, .tag = first_tag + at});
            } else if (event.kind() == Kind::flow && stack.states().empty()) {
                marks.push_back({.event = at, .track = Mark::alone});
            } else if (event.kind() == Kind::leave) {
                if (const std::optional<std::uint32_t> track = leave(location, stack, event.name, first_tag + at)) {
                    marks.push_back({.event = at, .track = *track});
                }
            }
        }
    }
    quota_.require(open_.weight());
    return marks;
}

// Viewers expect the ids of an operating system: no tid twice, and none that is another process's pid.
void Tracks::finish() {
    std::uint32_t last_id = 0;
    trace::Rank rank = trace::unknown;
    for (auto& [location, tracks] : locations_) {
        tracks.pid = std::exchange(rank, location.rank) == location.rank ? last_id : ++last_id;
    }
    for (auto& [location, tracks] : locations_) {
        tracks.tid = last_id + 1;
        last_id += 1 + static_cast<std::uint32_t>(tracks.sides.size());
    }
    next_enter_ = enters_.next();
}

void Tracks::mark_enters(std::size_t slice, std::span<std::uint32_t> tracks) {
    for (; next_enter_ != nullptr && next_enter_->tag >> 32U == slice; next_enter_ = enters_.next()) {
        tracks[static_cast<std::uint32_t>(next_enter_->tag)] = next_enter_->track;
    }
}

}  // namespace muster::formats::chrome
