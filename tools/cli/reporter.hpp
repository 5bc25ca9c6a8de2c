#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace muster::cli {

/// All that a command writes to standard error: messages, and the progress bar that they must not run into.
class Reporter {
public:
    /// `command` starts each message, as in "muster trace merge".
    Reporter(std::string command, bool is_silent) : command_(std::move(command)), is_silent_(is_silent) {}
    Reporter(const Reporter&) = delete;
    Reporter& operator=(const Reporter&) = delete;
    ~Reporter() { clear_bar(); }

    [[nodiscard]] const std::string& command() const { return command_; }
    void say(std::string_view message, std::string_view hint = {});
    /// Draws the bar once the command has run for a second. `total` is 0 when unknown.
    void progress(std::uint64_t done, std::uint64_t total);
    void clear_bar();

private:
    using Clock = std::chrono::steady_clock;

    std::string command_;
    bool is_silent_;
    Clock::time_point next_draw_ = Clock::now() + std::chrono::seconds(1);
    std::size_t bar_width_ = 0;
};

}  // namespace muster::cli
