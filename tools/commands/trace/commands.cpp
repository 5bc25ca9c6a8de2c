#include <commands/trace/commands.hpp>

namespace muster::cli {

std::vector<Command> trace_commands() { return {}; }

}  // namespace muster::cli
