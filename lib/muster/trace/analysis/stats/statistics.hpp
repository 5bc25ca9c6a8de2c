#pragma once

#include <muster/base/memory/sums.hpp>
#include <muster/trace/query/search.hpp>

#include <set>

namespace muster::trace {

enum class Pairs : bool { left_out, summed };

/// What `measure` finds, within the budget: the pairs of ranks, which can be millions, are not in its `Statistics`.
struct MUSTER_INTERNAL Measurement {
    struct OfPair {
        Rank sender = unknown;
        Rank receiver = unknown;
        Traffic traffic;
    };

    /// Of a rank's thread that is longest in MPI, and of all its threads.
    struct InMpi {
        std::uint64_t time = 0;
        Extent life;
    };

    Measurement(const Trace& trace, const Filter& filter, Pairs pairs);

    /// By sender and then receiver. They can be gone through once.
    [[nodiscard]] std::optional<OfPair> next_pair();

    Statistics statistics;
    /// By name: of the messages, collectives and transfers in its states. Unset if they hold none.
    std::vector<std::optional<Total>> bytes;
    /// Empty if the trace has no MPI calls.
    std::map<Rank, InMpi> in_mpi;
    /// Only if some ranks were chosen: those with messages whose other end is among them, and those with others.
    std::set<Rank> with_partners;
    std::set<Rank> without_partners;
    Sums<Traffic> traffic_by_pair;
};

}  // namespace muster::trace
