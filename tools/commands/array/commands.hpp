#pragma once

#include <cli/command.hpp>

#include <vector>

namespace muster::cli {

[[nodiscard]] std::vector<Command> array_commands();

}  // namespace muster::cli
