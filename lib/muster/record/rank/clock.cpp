#include <muster/record/rank/clock.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <numeric>

namespace muster::record {

Clock::Clock() : first_(read_both()) {
    // The kernel uses the counter only if it is steady, and the same on all cores.
    std::array<char, 8> source{};
    const int file = ::open("/sys/devices/system/clocksource/clocksource0/current_clocksource", O_RDONLY | O_CLOEXEC);
    counts_cycles_ = ::read(file, source.data(), source.size() - 1) > 0 && std::string_view(source.data()) == "tsc\n";
    ::close(file);
}

// The tightest of a few tries, since any one may be interrupted.
Clock::Pair Clock::read_both() {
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

// A rate is used for no longer than it was measured, so its error stays below that of one reading.
void Clock::calibrate() {
    constexpr Ticks longest_use = Ticks{1} << 28U;
    latest_ = read_both();
    rate_ = static_cast<double>(latest_.time - first_.time) / static_cast<double>(latest_.ticks - first_.ticks);
    next_calibration_ = latest_.ticks + std::min(latest_.ticks - first_.ticks, longest_use);
}

}  // namespace muster::record
