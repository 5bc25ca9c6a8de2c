#pragma once

// Repairing a trace's clocks from its own communication. See muster-trace-sync(1).

#include <muster/base/table/text_table.hpp>
#include <muster/trace/clocks/shift_plan.hpp>
#include <muster/trace/merge/parts.hpp>

namespace muster::trace {

/// What a clock's estimate rests on.
enum class Basis : std::uint8_t {
    nothing,
    /// Its traffic does not lead both to the reference and back.
    bound,
    traffic,
    kernels,
    reference,
};

struct ClockEstimate {
    Rank rank = 0;
    Basis basis = Basis::nothing;
    /// What is added at the rank's first event.
    Time offset = 0;
    double drift = 0;
    /// How far the offset could be from the truth. Unset if the rank could not be placed.
    std::optional<Time> uncertainty;
};

struct SyncReport {
    std::uint64_t messages = 0;
    std::uint64_t backward_before = 0;
    std::uint64_t backward_after = 0;
    std::uint64_t early_collectives_before = 0;
    /// What the logical clock did: events that it put off, the most that it added, and matches that it gave up.
    std::uint64_t jumps = 0;
    Time largest_delay = 0;
    std::uint64_t cycles = 0;
    std::vector<ClockEstimate> clocks;
    /// The offsets and drifts, without the logical clock.
    ShiftPlan plan;
};

/// Finds each clock's offset and drift, and repairs what remains. `write`, if given, gets the result.
/// `trace` has a summary.
[[nodiscard]] MUSTER_INTERNAL SyncReport synchronise(const Trace& trace,
                                                     const std::function<void(const Trace&)>& write);

MUSTER_INTERNAL void print_clocks(const SyncReport& report, OutputFile& output, const TableOptions& options);
MUSTER_INTERNAL void print_sync_json(const SyncReport& report, OutputFile& output);
/// As `read_offsets` takes them.
MUSTER_INTERNAL void print_offsets(const SyncReport& report, OutputFile& output, const TableOptions& options);
MUSTER_INTERNAL void note_outcome(const Context& context, const SyncReport& report);

}  // namespace muster::trace
