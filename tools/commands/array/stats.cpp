#include <cli/options/array_input.hpp>
#include <commands/array/commands.hpp>

#include <muster/array/query/statistics.hpp>

namespace muster::cli {
namespace {

Exit run_array_stats(Invocation& call) {
    ArrayInput input(call, ArrayInput::Values::looked_at);
    const ReportOutput output(call);
    bool each_step = false;
    call.flag("--each-step", each_step, "A row for each step");
    call.parse();
    if (each_step) {
        input.want_steps();
    }

    const array::Dataset dataset = input.open(output);
    array::Request request = input.request();
    request.only_real_values = true;
    const array::Selection selection = array::select(dataset, request);
    OutputFile file = output.open();
    const std::vector<array::Statistics> statistics = array::measure(dataset, selection, each_step);
    output.json() ? print_statistics_json(statistics, file)
                  : print_statistics(statistics, file, output.table_options());
    file.commit();
    return Exit::done;
}

}  // namespace

const Command array_stats_command{.name = "array stats",
                                  .summary = "Count, range, mean and deviation, without fill values",
                                  .examples =
                                      "muster array stats ocean.nc.* -v sst --time 1990-02\n"
                                      "muster array stats run.mar -v 'T[y=0]' --each-step --columns step,max",
                                  .run = run_array_stats};

}  // namespace muster::cli
