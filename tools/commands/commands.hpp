#pragma once

#include <cli/command.hpp>

namespace muster::cli {

extern const Command check_command;
extern const Command recover_command;
extern const Command formats_command;

}  // namespace muster::cli
