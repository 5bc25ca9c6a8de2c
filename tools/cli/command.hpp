#pragma once

#include <cstdint>
#include <string_view>

namespace muster::cli {

enum class Exit : std::uint8_t {
    done = 0,
    answer_is_no = 1,
    failed = 2,
    /// What a shell reports of a process that SIGPIPE has ended.
    closed_pipe = 141
};

class Invocation;

struct Command {
    /// "trace merge", or a single word.
    std::string_view name;
    std::string_view alias;
    std::string_view summary;
    /// Ends the help: one command line on each line.
    std::string_view examples;
    /// Declares the options, calls `Invocation::parse`, and does the work.
    Exit (*run)(Invocation&);
};

}  // namespace muster::cli
