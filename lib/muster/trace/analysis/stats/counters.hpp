#pragma once

#include <muster/base/memory/sums.hpp>
#include <muster/trace/query/search.hpp>

#include <cmath>

namespace muster::trace {

/// Of a counter's values, without those that are NaN. A long double holds any integer of 64 bits.
struct CounterRange {
    long double least = HUGE_VALL;
    long double most = -HUGE_VALL;
    long double sum = 0;
    std::uint64_t samples = 0;
    bool has_floats = false;

    void include(const CounterRange& other);
};

/// The high half of a key is the name, and the low half the rank, or 0 unless `by_rank`.
void measure_counters(const Trace& trace, Filter filter, bool by_rank, Sums<CounterRange>& ranges);

}  // namespace muster::trace
