#include <commands/array/commands.hpp>

namespace muster::cli {

std::vector<Command> array_commands() { return {}; }

}  // namespace muster::cli
