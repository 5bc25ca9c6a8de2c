#pragma once

#include <muster/trace/time.hpp>

namespace muster::record {

using trace::Time;
using Ticks = std::int64_t;

/// The host's oscillator, which no time service steps or slews. So it is linear in the cycle counter, and all the
/// ranks of a host turn the same ticks into the same time.
[[nodiscard]] Time raw_time();

/// Cheap readings now, turned into `raw_time` later.
class Clock {
public:
    Clock();

    [[nodiscard]] Ticks ticks() const {
#ifdef __x86_64__
        if (counts_cycles_) [[likely]] {
            return static_cast<Ticks>(__builtin_ia32_rdtsc());
        }
#endif
        return raw_time();
    }

    /// Makes `time_of` good for all the readings so far.
    void calibrate();
    [[nodiscard]] Time time_of(Ticks reading) const {
        return last_.time + static_cast<Time>(static_cast<double>(reading - last_.ticks) * rate_);
    }

private:
    struct Pair {
        Ticks ticks = 0;
        Time time = 0;
    };
    [[nodiscard]] Pair read_both() const;

    bool counts_cycles_ = false;
    Pair first_;
    Pair last_;
    double rate_ = 1;
};

}  // namespace muster::record
