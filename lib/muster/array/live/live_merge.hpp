#pragma once

#include <muster/array/copy.hpp>
#include <muster/array/frame_outlet.hpp>
#include <muster/array/live/step_supply.hpp>

namespace muster::array {

struct LiveMerge {
    /// Without steps. A variable need not be there from the start.
    Request request;
    JoinOptions join;
    Layout layout;
    /// For each step.
    Seconds timeout = std::chrono::minutes(10);
};

/// Merges each step of `supply` into `outlet` as it becomes ready, and finishes that at the end. A lost writer or a
/// timeout is an error, which salvage makes the end.
MUSTER_API void merge_live(const Context& context, StepSupply& supply, const LiveMerge& merge, FrameOutlet& outlet);

/// The same into a file, which can be followed in turn.
MUSTER_API void merge_live(const Context& context, StepSupply& supply, const LiveMerge& merge, OutputFile output);

}  // namespace muster::array
