#include <cli/options/array_input.hpp>
#include <commands/array/commands.hpp>

#include <muster/array/query/statistics.hpp>

namespace muster::cli {
namespace {

Exit run_array_stats(Invocation& call) {
    const ArrayInput input(call);
    const ReportOutput output(call);
    array::StatisticsOptions options;
    call.flag("--unpack", options.unpack, "Apply scale_factor and add_offset");
    call.flag("--each-step", options.each_step, "A row for each step");
    call.parse();

    const array::Dataset dataset = input.open(output);
    array::Request request = input.request();
    request.only_real_values = true;
    const array::Selection selection = array::select(dataset, request);
    OutputFile file = output.open();
    const std::vector<array::Statistics> statistics = array::measure(dataset, selection, options);
    output.json() ? print_statistics_json(statistics, file)
                  : print_statistics(statistics, file, output.table_options());
    file.commit();
    return Exit::done;
}

}  // namespace

const Command array_stats_command{.name = "array stats",
                                  .summary = "Count, range, mean and deviation, without fill values",
                                  .examples =
                                      "muster array stats ocean.nc.* -v sst --unpack\n"
                                      "muster array stats run.mar -v 'T[y=0]' --each-step --columns step,max",
                                  .run = run_array_stats};

}  // namespace muster::cli
