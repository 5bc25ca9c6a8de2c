#include <cli/reporter.hpp>

#include <muster/base/text/escape.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

namespace muster::cli {
namespace {

// There is nowhere left to report a failure of standard error.
void write_to_stderr(const std::string& text) { static_cast<void>(std::fputs(text.c_str(), stderr)); }

}  // namespace

void Reporter::say(std::string_view message, std::string_view hint) {
    if (is_silent_) {
        return;
    }
    clear_bar();
    write_to_stderr(fmt::format("{}: {}\n", command_, printable_line(message)) +
                    (hint.empty() ? "" : fmt::format("hint: {}\n", printable_line(hint))));
}

void Reporter::progress(std::uint64_t done, std::uint64_t total) {
    const Clock::time_point now = Clock::now();
    if (now < next_draw_) {
        return;
    }
    next_draw_ = now + std::chrono::milliseconds(100);
    constexpr std::size_t cells = 40;
    std::string bar = fmt::format("{}: {} done", command_, done);
    if (total > 0) {
        const double share = std::min(1.0, static_cast<double>(done) / static_cast<double>(total));
        const std::string filled(static_cast<std::size_t>(share * cells), '#');
        bar = fmt::format("{} [{:.<{}}] {:3.0f}%", command_, filled, cells, share * 100);
    }
    bar_width_ = std::max(bar_width_, bar.size());
    write_to_stderr(fmt::format("\r{:<{}}", bar, bar_width_));
}

void Reporter::clear_bar() {
    if (bar_width_ > 0) {
        write_to_stderr('\r' + std::string(bar_width_, ' ') + '\r');
        bar_width_ = 0;
    }
}

}  // namespace muster::cli
