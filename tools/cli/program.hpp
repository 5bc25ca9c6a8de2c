#pragma once

#include <cli/command.hpp>

#include <span>
#include <vector>

namespace muster::cli {

struct Program {
    std::string_view name;
    std::string_view summary;
    std::string_view examples;
    std::vector<Command> commands;
    /// Another process speaks for this one.
    bool is_silent = false;
};

/// Finds the command that `arguments` name and runs it. Only here do errors become messages and an exit status.
[[nodiscard]] Exit run_program(const Program& program, std::span<const char* const> arguments);

}  // namespace muster::cli
