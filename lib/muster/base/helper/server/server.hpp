#pragma once

// What every helper program does: it answers muster's questions one at a time, within limits. No limit is one of
// elapsed time, so a slow file system or a stopped process trips none.

#include <muster/base/helper/wire.hpp>

#include <functional>

namespace muster::helper {

/// Standard input is the socket to muster.
constexpr int channel = 0;

/// Runs until muster hangs up or has gone, whatever `answer` is doing then. An exception from it counts as damage.
/// It owns the descriptor of the `file` that came with the question, which is -1 if none did.
/// No other thread may have started, since this forks the processes that answer.
[[noreturn]] void serve(const std::function<std::string(std::string_view question, int file)>& answer);

/// Sends `failure` in place of the answer, and ends the process.
[[noreturn]] void give_up(Failure failure);

/// The process ends by SIGVTALRM once it has computed for this long since the question or the last `note_progress`.
void limit_time(double seconds);
void note_progress();

/// Allocations past `bytes` in all fail. The limit never falls, since libraries keep their buffers.
void limit_memory(std::uint64_t bytes);

}  // namespace muster::helper
