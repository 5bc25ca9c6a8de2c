// `merge` and `extract` differ in what they are for, and in a line of the output's history.

#include <cli/options/array_input.hpp>
#include <cli/options/geometry.hpp>
#include <cli/options/layout.hpp>
#include <cli/options/rounding.hpp>
#include <cli/options/timeout.hpp>
#include <cli/options/verify.hpp>
#include <commands/array/commands.hpp>
#include <commands/array/follow.hpp>

#include <muster/operations/array_merge.hpp>

namespace muster::cli {
namespace {

template <bool is_extract>
Exit run_array_merge(Invocation& call) {
    const ArrayInput input(call);
    const DataOutput output(call);
    const VerifyOptions verify(call);
    const LayoutOptions layout(call);
    const GeometryOptions geometry(call);
    const RoundingOptions rounding(call);
    bool follows = false;
    array::LiveMerge live;
    call.flag("--follow", follows, "Merge step by step while the job is still writing");
    add_timeout_option(call, live.timeout);
    call.parse();

    if (follows && verify.is_wanted()) {
        throw Error(Fault::usage, "--follow does not go with --verify or --remove-inputs",
                    "'muster array diff' compares afterwards");
    }
    const formats::Format& format = output.format(formats::Half::array);
    if (follows) {
        live.request = rounding.added_to(input.request(), format);
        live.layout = geometry.added_to(layout.layout(), format);
        follow(call.context(), input, output, live);
        return Exit::done;
    }
    input.explaining_a_variable([&] {
        operations::merge_arrays(call.context(),
                                 {.inputs = input.options().arguments(),
                                  .options = input.open_options(output.path()),
                                  .request = rounding.added_to(input.request_for(format), format),
                                  .layout = geometry.added_to(layout.layout(), format),
                                  .is_extract = is_extract},
                                 verify.applied_to(output, formats::Half::array));
    });
    return Exit::done;
}

}  // namespace

const Command array_merge_command{
    .name = "array merge",
    .alias = "array convert",
    .summary = "Join per-rank arrays into one file",
    .examples =
        "muster array merge ocean.nc.* -o ocean.nc\n"
        "muster array merge dump.*.mar -o run.mar --remove-inputs\n"
        "muster array merge dump.*.mar --tolerance T=0.01 -o small.mar\n"
        "muster array merge T.*.npy --grid 4,4,2 -o T.npy\n"
        "muster array merge T.*.bin --name T --dtype f4 --shape 64,64,64 --grid 4,4,4 -o T.mar\n"
        "muster array merge --manifest pieces.csv --dtype f8 --fill nan -o run.mar",
    .run = run_array_merge<false>};

const Command array_extract_command{.name = "array extract",
                                    .summary = "Write regions of variables",
                                    .examples =
                                        "muster array extract run.mar -v 'T[0:64, ::2]' --step last -o T.npy\n"
                                        "muster array extract dump.*.mar -v 'T[y=10]' -v residual -o row.mar\n"
                                        "muster array extract run.mar -v 'T[0:8, ...]' | muster array cat - -v T",
                                    .run = run_array_merge<true>};

}  // namespace muster::cli
