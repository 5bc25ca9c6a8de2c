#pragma once

#include <muster/trace/clocks/shift_plan.hpp>
#include <muster/trace/clocks/sync/bounds.hpp>
#include <muster/trace/clocks/sync/collectives.hpp>
#include <muster/trace/matching/message_matcher.hpp>
#include <muster/trace/merge/parts.hpp>

#include <set>
#include <unordered_set>

namespace muster::trace::sync {

/// How a trace's communication would stand with some offsets added.
struct Evidence {
    std::uint64_t messages = 0;
    std::uint64_t backward = 0;
    /// Instances in which a member ends before one that it waits for begins.
    std::uint64_t early_collectives = 0;
    /// The most by which anything is too early.
    std::uint64_t worst = 0;
    /// No event lies further before one that it waits for.
    std::uint64_t longest_wait = 0;
    std::unordered_set<MessageKey, MessageKeyHash> lone_receives;
    std::set<InstanceKey> incomplete_collectives;

    [[nodiscard]] bool is_consistent() const { return backward + early_collectives == 0; }
};

/// Reads the trace, and adds to `bounds`, in its own times. If the ends that wait for their partners outgrow the memory
/// budget, it reads the trace again for some of them.
[[nodiscard]] Evidence gather_evidence(const Trace& trace, const ShiftPlan& plan, Bounds& bounds);

}  // namespace muster::trace::sync
