#pragma once

#include <muster/base.hpp>

#include <algorithm>
#include <chrono>
#include <limits>
#include <thread>

namespace muster {

/// Polls ever more slowly, up to a deadline.
class Backoff {
public:
    explicit Backoff(Timeout timeout) : timeout_(timeout) {}

    [[nodiscard]] bool has_run_out() const { return Clock::now() - start_ >= timeout_.span; }
    /// The same, but starts anew if the timeout spares the living and `is_alive` finds one.
    template <class IsAlive>
    [[nodiscard]] bool has_run_out(const IsAlive& is_alive) {
        if (!has_run_out()) {
            return false;
        }
        if (timeout_.spares_the_living && is_alive()) {
            start_ = Clock::now();
            return false;
        }
        return true;
    }
    /// Something has happened, so more may soon.
    void reset() {
        reset_at_ = Clock::now();
        start_ = timeout_.spares_the_living ? reset_at_ : start_;
    }
    void pause() {
        using namespace std::chrono_literals;
        const Clock::time_point now = Clock::now();
        // A look at thousands of files takes long itself, and must stay a small share of the time.
        const Seconds longest = std::clamp<Seconds>(50 * (now - woken_), 50ms, 10s);
        std::this_thread::sleep_for(
            std::min<Seconds>({(now - reset_at_) / 8 + 20us, longest, timeout_.span - (now - start_)}));
        woken_ = Clock::now();
    }

private:
    using Clock = std::chrono::steady_clock;

    Timeout timeout_;
    Clock::time_point start_ = Clock::now();
    Clock::time_point reset_at_ = start_;
    Clock::time_point woken_ = start_;
};

}  // namespace muster
