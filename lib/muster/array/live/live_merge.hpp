#pragma once

#include <muster/array/copy/copy.hpp>
#include <muster/array/live/step_supply.hpp>
#include <muster/array/native/frame_outlet.hpp>
#include <muster/base/io/live_output.hpp>

namespace muster::array {

struct LiveMerge {
    /// Without steps. A variable need not be there from the start.
    Request request;
    JoinOptions join;
    Layout layout;
    /// For each step.
    Timeout timeout;
};

/// How far a live merge has got.
struct MUSTER_INTERNAL Progress {
    /// For messages.
    std::string output;
    /// Until then, the output is as it was before.
    bool has_begun = false;
    /// The last step that has been committed.
    std::optional<Step> last;
    /// Why salvage has ended the output early, if it has.
    std::string shortfall;

    /// Adds which steps the output has.
    [[nodiscard]] Error explain(const Error& error) const;
};

/// Merges each step of `supply` into `outlet` as it becomes ready, and finishes that at the end. A lost writer or a
/// timeout is an error, which salvage makes the end.
MUSTER_INTERNAL void merge_live(const Context& context, StepSupply& supply, const LiveMerge& merge, FrameOutlet& outlet,
                                Progress& progress, Schedule* schedule = nullptr);

/// The same into a file, which can be followed in turn. It is begun when the first step has proved good.
MUSTER_INTERNAL void merge_live(const Context& context, StepSupply& supply, const LiveMerge& merge, LiveOutput output);

}  // namespace muster::array
