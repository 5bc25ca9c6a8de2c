#pragma once

#include <muster/base/memory/store.hpp>
#include <muster/trace/slice.hpp>

#include <unordered_map>

namespace muster::formats::viewer {

/// An event's block in the upper half, and its place there in the lower. So a location's tags ascend.
using Tag = std::uint64_t;

/// What a sink needs to know of an event, and the event itself does not say.
struct Cue {
    enum class Form : std::uint8_t {
        plain,
        /// An enter that is never left.
        open,
        /// The same, where a state inside it starts at the same time and is left.
        open_at_tie,
        /// A leave that closes nothing, or a flow with no state around it. It is a slice by itself.
        alone,
        /// A flow whose state has had other slices inside. They have all ended by `until`.
        covered,
        /// A flow that is the `Extra::flow` of the event before it.
        folded,
        /// A counter whose name another thread of its rank sets too.
        shared,
    };

    /// Of an enter: the time of its leave.
    trace::Time until = 0;
    /// Of an enter: how many events of its location come before its leave, at that time; 0 where those are only the
    /// leaves of states inside it. Of a leave: the tag of its enter.
    std::uint64_t link = 0;
    /// Unless it is 0, the event must be written after all that have a lower one.
    std::uint64_t turn = 0;
    /// 0, or a side track of its location, from 1.
    std::uint32_t track = 0;
    Form form = Form::plain;
};

/// What few events have.
struct Extra {
    struct Flow {
        std::uint64_t id;
        std::uint32_t tie;
        trace::FlowPhase phase;
    };

    Store::Place leave_attributes;
    std::optional<Flow> flow;
};

/// A block of events, ready to be written.
struct Sheet {
    trace::SlicePointer slice;
    Tag first_tag = 0;
    /// Both by an event's place in the slice.
    std::vector<Cue> cues;
    std::unordered_map<std::uint32_t, Extra> extras;

    [[nodiscard]] const Extra& extra(std::uint32_t at) const {
        static const Extra none;
        const auto found = extras.empty() ? extras.end() : extras.find(at);
        return found == extras.end() ? none : found->second;
    }
};

}  // namespace muster::formats::viewer
