#pragma once

#include <muster/trace/clocks/shift_plan.hpp>
#include <muster/trace/clocks/sync/bounds.hpp>
#include <muster/trace/clocks/sync/collectives.hpp>
#include <muster/trace/clocks/sync/senders.hpp>
#include <muster/trace/merge/parts.hpp>

#include <map>

namespace muster::trace::sync {

/// How a trace's communication would stand with some offsets added.
struct Evidence {
    std::uint64_t messages = 0;
    std::uint64_t backward = 0;
    /// Instances in which a member ends before one that it waits for begins.
    std::uint64_t early_collectives = 0;
    /// The most by which anything is too early.
    std::uint64_t worst = 0;
    /// The shortest time above 0 that a message takes, or a microsecond if that is less.
    Time latency = 1000;
    /// No event lies further before one that it waits for.
    std::uint64_t longest_wait = 0;
    /// Those that some member lacks: the first of each stretch of them, by its last.
    std::map<InstanceKey, InstanceKey> incomplete_collectives;
    /// If they were asked for. Their times have the offsets added.
    std::optional<Senders> senders;

    [[nodiscard]] bool is_consistent() const { return backward + early_collectives == 0; }
    [[nodiscard]] bool is_incomplete(const InstanceKey& instance) const {
        const auto stretch = incomplete_collectives.lower_bound(instance);
        return stretch != incomplete_collectives.end() && stretch->second <= instance;
    }
};

struct PassOptions {
    /// The bounds of messages do not depend on the offsets, so only the first pass adds them.
    bool is_first = false;
    bool keeps_senders = false;
};

/// Reads the trace, and adds to `bounds`, in its own times.
[[nodiscard]] Evidence gather_evidence(const Trace& trace, const ShiftPlan& plan, Bounds& bounds, PassOptions options);

}  // namespace muster::trace::sync
