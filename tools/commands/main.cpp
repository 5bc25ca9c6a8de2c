#include <cli/program.hpp>
#include <commands/array/commands.hpp>
#include <commands/commands.hpp>
#include <commands/trace/commands.hpp>

int main(int argc, char** argv) {
    using namespace muster::cli;
    Program program{.name = "muster",
                    .summary = "Merge and query the per-rank files that parallel jobs leave behind",
                    .examples =
                        "muster array merge dump.*.mar -o run.mar\n"
                        "muster array cat run.mar -v 'T[0:4, 10]' --step last\n"
                        "muster trace merge log.*.mtr -o run.mtr\n"
                        "muster trace ls run.mtr",
                    .commands = array_commands()};
    for (const Command& command : trace_commands()) {
        program.commands.push_back(command);
    }
    program.commands.insert(program.commands.end(), {check_command, recover_command, formats_command});
    return static_cast<int>(run_program(program, {argv + 1, argv + argc}));
}
