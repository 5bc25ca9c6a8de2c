#pragma once

#include <algorithm>
#include <chrono>
#include <thread>

namespace muster {

using Seconds = std::chrono::duration<double>;

/// Polls ever more slowly, up to a deadline.
class Patience {
public:
    explicit Patience(Seconds timeout) : timeout_(timeout) {}

    [[nodiscard]] bool has_run_out() const { return Clock::now() - start_ >= timeout_; }
    /// Something has happened, so more may soon.
    void stir() { stirred_ = Clock::now(); }
    void pause() const {
        using namespace std::chrono_literals;
        const Clock::time_point now = Clock::now();
        std::this_thread::sleep_for(std::min<Seconds>({(now - stirred_) / 8 + 20us, 50ms, timeout_ - (now - start_)}));
    }

private:
    using Clock = std::chrono::steady_clock;

    Seconds timeout_;
    Clock::time_point start_ = Clock::now();
    Clock::time_point stirred_ = start_;
};

}  // namespace muster
