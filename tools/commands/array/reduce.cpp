#include <cli/options/geometry.hpp>
#include <cli/options/layout.hpp>
#include <cli/options/reduction.hpp>
#include <cli/options/rounding.hpp>
#include <commands/array/commands.hpp>

#include <muster/operations/array_merge.hpp>

namespace muster::cli {
namespace {

Exit run_array_reduce(Invocation& call) {
    ArrayInput input(call, ArrayInput::Values::looked_at);
    const ReductionOptions reduction(call);
    const DataOutput output(call);
    const LayoutOptions layout(call);
    const GeometryOptions geometry(call);
    const RoundingOptions rounding(call);
    bool verifies = false;
    call.flag("--verify", verifies, "Read the output back, and compare it with a second reduction");
    call.parse();
    input.want_steps();
    input.expect_axes();

    if (reduction.prints(output, verifies || rounding.is_given())) {
        reduction.print(input, output);
        return Exit::done;
    }
    const formats::Format& format = output.format(formats::Half::array);
    input.explaining_a_variable([&] {
        operations::merge_arrays(call.context(),
                                 {.inputs = input.options().arguments(),
                                  .options = input.open_options(output.path()),
                                  .request = rounding.added_to(input.request(), format),
                                  .layout = geometry.added_to(layout.layout(), format),
                                  .reduction = reduction.reduction_for(format)},
                                 {.format = &format,
                                  .path = output.path(),
                                  .open = [&] { return output.open(format); },
                                  .verifies = verifies});
    });
    return Exit::done;
}

}  // namespace

const Command array_reduce_command{.name = "array reduce",
                                   .summary = "Means, sums, extremes and deviations over axes and periods",
                                   .examples =
                                       "muster array reduce ocean.nc.* --mean time --by month -o monthly.nc\n"
                                       "muster array reduce ocean.nc.* -v sst --mean lat,lon --weights area --to tsv\n"
                                       "muster array reduce dump.*.mar -v T --max step -o hottest.npy",
                                   .run = run_array_reduce};

}  // namespace muster::cli
