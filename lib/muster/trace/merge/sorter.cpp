#include <muster/trace/merge/sorter.hpp>

#include <muster/trace/merge/slice_merger.hpp>

#include <algorithm>

namespace muster::trace {

void Sorter::read(const std::function<bool(Slice&, std::size_t)>& fill) {
    const std::size_t bytes = batch_bytes(*context_, {.least = 1U << 13U, .best = 1U << 23U, .swell = 2});
    // While a batch is sorted it takes some six times its size, if each event has a run of its own.
    Claim claim(*context_);
    const std::size_t in_flight = claim.hold_some(6 * bytes, 1, std::min(thread_count(*context_) + 1, 8U));
    const SliceSizes sizes{.merged_bytes = std::max<std::size_t>(bytes / 32, 1U << 12U)};
    const Context alone = within_task(*context_);
    bool more = true;
    run_pipeline(*context_, in_flight, [&]() -> Task {
        if (!more) {
            return nullptr;
        }
        auto batch = std::make_shared<Slice>();
        more = fill(*batch, bytes);
        return [&, batch]() -> Commit {
            if (batch->empty()) {
                return nullptr;
            }
            std::vector<Segment> segments;
            append_segments(segments, *batch);
            *batch = gather(std::move(segments));
            Summary summary = summarise(*batch);
            std::vector<Lane> lanes;
            lanes.push_back(lane_of(batch));
            return [this, summary = std::move(summary),
                    stored = spill_->store(alone, *merge_slices(alone, std::move(lanes), sizes))] {
                summary_.include(summary);
                sorted_.push_back(stored);
            };
        };
    });
}

std::vector<Lane> Sorter::lanes(const Window& window) {
    std::vector<Lane> lanes;
    for (const auto& stored : sorted_) {
        if (stored->extent.first <= window.last && (window.with_open_states || stored->extent.last >= window.first)) {
            lanes.push_back(spill_->lane(stored, window));
        }
    }
    return lanes;
}

}  // namespace muster::trace
