#include <commands/array/commands.hpp>

namespace muster::cli {

std::vector<Command> array_commands() {
    return {array_ls_command,    array_merge_command,  array_extract_command, array_cat_command,
            array_stats_command, array_reduce_command, array_find_command,    array_diff_command,
            array_plot_command,  array_split_command,  array_pack_command};
}

}  // namespace muster::cli
