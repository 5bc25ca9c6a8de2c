#pragma once

#include <muster/base/io/live_output.hpp>
#include <muster/base/threads/backoff.hpp>
#include <muster/trace/query/choice.hpp>
#include <muster/trace/text/event_printer.hpp>

namespace muster::trace::live {

struct FollowOptions {
    /// Its times may not count from the end.
    Choice choice;
    TableOptions table;
    /// Times count from the first event.
    bool relative = false;
    std::optional<std::uint64_t> expected_ranks;
    /// How long events wait for a log or thread that is silent.
    Seconds hold = std::chrono::seconds(3);
    /// How long to go on when nothing arrives at all.
    Timeout timeout;
};

/// Prints the events of native logs while they are written, until all are closed. `paths` are files, folders or
/// pipes, which need not exist yet. A loss or the timeout is thrown, or salvaged, after all that is whole is printed.
/// `open` is called once the options have been checked. The output is begun with the first row, and is committed.
MUSTER_INTERNAL void follow(const Context& context, std::vector<std::string> paths, const FollowOptions& options,
                            const std::function<LiveOutput()>& open);

}  // namespace muster::trace::live
