#include <muster/trace/merge/merge.hpp>

#include <muster/trace/merge/slice_merger.hpp>
#include <muster/trace/merge/spill.hpp>

#include <malloc.h>

#include <algorithm>

namespace muster::trace {
namespace {

constexpr std::size_t least_slice_bytes = Lane::least_events * typical_event_bytes;

// An open lane has two slices waiting, and a third on its way out.
std::uint64_t cost_of(const Lane& lane) { return 3 * std::uint64_t{lane.memory}; }

struct Peak {
    std::uint64_t memory = 0;
    std::size_t lanes = 0;
};

// Lanes that do not overlap in time are not open together.
Peak peak_of(std::span<const Lane> lanes) {
    struct Change {
        Time time;
        bool closes;
        std::uint64_t cost;
        auto operator<=>(const Change&) const = default;
    };
    std::vector<Change> changes;
    for (const Lane& lane : lanes) {
        changes.push_back({.time = lane.first, .closes = false, .cost = cost_of(lane)});
        changes.push_back({.time = lane.last, .closes = true, .cost = cost_of(lane)});
    }
    std::ranges::sort(changes);
    Peak open;
    Peak peak;
    for (const Change& change : changes) {
        open = change.closes ? Peak{open.memory - change.cost, open.lanes - 1}
                             : Peak{open.memory + change.cost, open.lanes + 1};
        peak = {std::max(peak.memory, open.memory), std::max(peak.lanes, open.lanes)};
    }
    return peak;
}

// Long reads cost less for each event, until those of all lanes together outgrow the cache. Thousands of lanes do that
// in any case.
std::size_t lane_events(std::uint64_t budget, std::size_t open_lanes) {
    const std::size_t lanes = std::max<std::size_t>(open_lanes, 1);
    const std::size_t best = std::clamp<std::size_t>((1U << 17U) / lanes, 512, 8192);
    return std::clamp<std::size_t>(budget / 8 / typical_event_bytes / lanes, Lane::least_events, best);
}

// Groups are consecutive, so that ties between lanes still go the same way.
std::vector<std::vector<Lane>> form_groups(std::vector<Lane> lanes, std::uint64_t budget) {
    std::vector<std::vector<Lane>> groups(1);
    std::uint64_t used = 0;
    for (Lane& lane : lanes) {
        if (groups.back().size() >= 2 && used + cost_of(lane) > budget) {
            groups.emplace_back();
            used = 0;
        }
        used += cost_of(lane);
        groups.back().push_back(std::move(lane));
    }
    return groups;
}

std::vector<Lane> merge_groups(const Context& context, std::vector<Lane> lanes, std::uint64_t budget,
                               std::size_t locations) {
    std::vector<std::vector<Lane>> groups = form_groups(std::move(lanes), budget);
    // Small enough, if possible, that the next pass is the last.
    const std::size_t bytes = std::clamp<std::uint64_t>(budget / 6 / groups.size(), least_slice_bytes,
                                                        merged_slice_bytes(context, locations));
    Context quiet = context;
    quiet.on_progress = nullptr;
    const auto spill = std::make_shared<Spill>(context);
    std::vector<Lane> merged;
    for (std::size_t done = 0; done < groups.size(); ++done) {
        context.progress(done, groups.size());
        const SliceSizes sizes{.lane_events = lane_events(budget, groups[done].size()),
                               .merged_bytes = bytes,
                               .open_bytes = peak_of(groups[done]).memory};
        auto stored = spill->store(quiet, *merge_slices(context, std::move(groups[done]), sizes));
        if (stored->extent.events > 0) {
            merged.push_back(spill->lane(std::move(stored)));
        }
#ifdef __GLIBC__
        // The next group's blocks seldom fit the holes that this one's have left, or lie in another thread's arena.
        malloc_trim(0);
#endif
    }
    return merged;
}

}  // namespace

// A run should be long enough to be worth its place in a block, and a block short enough for a quick look-up.
std::size_t merged_slice_bytes(const Context& context, std::size_t locations) {
    const std::size_t events = std::clamp<std::size_t>(64 * locations, 1U << 15U, 1U << 18U);
    return batch_bytes(context, {.least = least_slice_bytes, .best = events * typical_event_bytes, .swell = 2});
}

StreamPointer merge(const Context& context, std::vector<Lane> lanes, std::size_t locations) {
    const std::uint64_t budget = Claim(context).room();
    if (lanes.size() == 1 && lanes[0].has_large_slices) {
        return lanes[0].open(lane_events(budget, 1));
    }
    Peak peak = peak_of(lanes);
    for (; peak.memory > budget && peak.lanes > 2; peak = peak_of(lanes)) {
        lanes = merge_groups(context, std::move(lanes), budget, locations);
    }
    return merge_slices(context, std::move(lanes),
                        {.lane_events = lane_events(budget, peak.lanes),
                         .merged_bytes = merged_slice_bytes(context, locations),
                         .open_bytes = peak.memory});
}

}  // namespace muster::trace
