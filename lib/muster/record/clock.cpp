#include <muster/record/clock.hpp>

#include <ctime>
#include <fstream>
#include <numeric>

namespace muster::record {

Time raw_time() {
    timespec now{};
    ::clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return now.tv_sec * trace::nanoseconds_per_second + now.tv_nsec;
}

Clock::Clock() {
    // The kernel uses the counter only if it is steady, and the same on all cores.
    std::string source;
    std::ifstream("/sys/devices/system/clocksource/clocksource0/current_clocksource") >> source;
    counts_cycles_ = source == "tsc";
    first_ = last_ = read_both();
}

// The tightest of a few tries, since any one may be interrupted.
Clock::Pair Clock::read_both() const {
    Pair best;
    Ticks tightest = std::numeric_limits<Ticks>::max();
    for (int attempt = 0; attempt < 8; ++attempt) {
        const Ticks before = ticks();
        const Time time = raw_time();
        if (const Ticks after = ticks(); after - before < tightest) {
            tightest = after - before;
            best = {.ticks = std::midpoint(before, after), .time = time};
        }
    }
    return best;
}

void Clock::calibrate() {
    if (counts_cycles_) {
        last_ = read_both();
        rate_ = static_cast<double>(last_.time - first_.time) / static_cast<double>(last_.ticks - first_.ticks);
    }
}

}  // namespace muster::record
