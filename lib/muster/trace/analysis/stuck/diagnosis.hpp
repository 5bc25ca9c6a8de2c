#pragma once

#include <muster/trace/analysis/stuck/standing.hpp>

namespace muster::trace {

/// Why a job hangs or has died.
struct MUSTER_INTERNAL Diagnosis {
    /// `is_whole`: no input breaks off.
    Diagnosis(const Trace& trace, bool is_whole);

    [[nodiscard]] bool has_ended_well() const;
    /// `rank` is one of them.
    [[nodiscard]] const Standing& of(Rank rank) const;

    std::vector<Standing> standings;
    /// Each holds ranks that wait for each other.
    std::vector<std::vector<Rank>> cycles;
    /// The other ranks at which chains of waiting end.
    std::vector<Rank> ends;
    /// Those two together, in ascending order.
    std::vector<Rank> culprits;
    /// The other ranks that wait.
    std::vector<Rank> waiting;
};

}  // namespace muster::trace
