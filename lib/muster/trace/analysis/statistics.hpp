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

    Measurement(const Trace& trace, const Filter& filter, Pairs pairs);

    /// By sender and then receiver. They can be gone through once.
    [[nodiscard]] std::optional<OfPair> next_pair();

    Statistics statistics;
    /// Only if some ranks were chosen: those with messages whose other end is among them, and those with others.
    std::set<Rank> with_partners;
    std::set<Rank> without_partners;
    Sums<Traffic> traffic_by_pair;
};

}  // namespace muster::trace
