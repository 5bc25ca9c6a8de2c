#pragma once

#include <cli/command.hpp>

#include <vector>

namespace muster::cli {

extern const Command array_cat_command;
extern const Command array_diff_command;
extern const Command array_extract_command;
extern const Command array_find_command;
extern const Command array_ls_command;
extern const Command array_merge_command;
extern const Command array_pack_command;
extern const Command array_plot_command;
extern const Command array_reduce_command;
extern const Command array_split_command;
extern const Command array_stats_command;

[[nodiscard]] std::vector<Command> array_commands();

}  // namespace muster::cli
