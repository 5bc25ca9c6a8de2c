#pragma once

#include <cli/command.hpp>

#include <vector>

namespace muster::cli {

extern const Command trace_ls;
extern const Command trace_merge;
extern const Command trace_cat;

[[nodiscard]] inline std::vector<Command> trace_commands() { return {trace_ls, trace_merge, trace_cat}; }

}  // namespace muster::cli
