#pragma once

#include <cli/command.hpp>

#include <vector>

namespace muster::cli {

[[nodiscard]] std::vector<Command> trace_commands();

}  // namespace muster::cli
