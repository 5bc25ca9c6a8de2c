#pragma once

// The words in which a recorded log says more than its events do. muster-trace-record(1) explains them.

#include <array>
#include <csignal>
#include <string_view>

namespace muster::trace::recorded {

// Attributes of calls.
constexpr std::string_view site_key = "site";
constexpr std::string_view function_key = "function";
constexpr std::string_view peer_key = "peer";
constexpr std::string_view tag_key = "tag";
constexpr std::string_view comm_key = "comm";
constexpr std::string_view request_key = "request";
constexpr std::string_view requests_key = "requests";
constexpr std::string_view completed_key = "completed";
constexpr std::string_view polls_key = "polls";
constexpr std::string_view bytes_key = "bytes";
constexpr std::string_view error_key = "error";

// Instants that tell of the rank itself, and their attributes.
constexpr std::string_view own_category = "muster";
constexpr std::string_view ended_name = "ended";
constexpr std::string_view running_name = "still running";
constexpr std::string_view paused_name = "logging paused";
constexpr std::string_view resumed_name = "logging resumed";
constexpr std::string_view signal_key = "signal";
constexpr std::string_view status_key = "status";

struct FatalSignal {
    int number;
    std::string_view name;
};
/// Those by which a rank crashes.
constexpr std::array<FatalSignal, 5> fatal_signals{
    {{SIGSEGV, "SIGSEGV"}, {SIGBUS, "SIGBUS"}, {SIGFPE, "SIGFPE"}, {SIGILL, "SIGILL"}, {SIGABRT, "SIGABRT"}}};

// Attributes of the trace.
constexpr std::string_view command_key = "command";
constexpr std::string_view job_key = "job";

}  // namespace muster::trace::recorded
