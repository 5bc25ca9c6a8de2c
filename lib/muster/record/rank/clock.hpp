#pragma once

#include <muster/record/orders.hpp>

namespace muster::record {

using trace::Time;

/// `raw_time` plus an epoch, read cheaply from the cycle counter.
class Clock {
public:
    Clock();

    /// Later than any that it gave before.
    [[nodiscard]] Time now() { return last_ = std::max(read() + epoch, last_ + 1); }

    Time epoch = 0;

private:
    using Ticks = std::int64_t;
    struct Pair {
        Ticks ticks = 0;
        Time time = 0;
    };

    [[nodiscard]] static Ticks ticks() {
#ifdef __x86_64__
        return static_cast<Ticks>(__builtin_ia32_rdtsc());
#else
        return raw_time();
#endif
    }
    [[nodiscard]] Time read() {
        if (!counts_cycles_) [[unlikely]] {
            return raw_time();
        }
        const Ticks reading = ticks();
        if (reading >= next_calibration_) [[unlikely]] {
            calibrate();
        }
        return latest_.time + static_cast<Time>(static_cast<double>(reading - latest_.ticks) * rate_);
    }
    [[nodiscard]] static Pair read_both();
    void calibrate();

    bool counts_cycles_ = false;
    Pair first_;
    Pair latest_;
    Ticks next_calibration_ = 0;
    double rate_ = 1;
    Time last_ = 0;
};

}  // namespace muster::record
