// `merge` and `extract` differ only in what they are for.

#include <cli/array_input.hpp>
#include <cli/layout_options.hpp>
#include <commands/array/commands.hpp>

#include <muster/array/copy.hpp>

namespace muster::cli {
namespace {

Exit run(Invocation& call) {
    const ArrayInput input(call);
    const DataOutput output(call);
    const LayoutOptions layout(call);
    call.parse();

    const formats::Format& format = output.format(formats::Half::array);
    const array::Dataset dataset = input.open(output);
    OutputFile file = output.open(format);
    array::copy(dataset, array::select(dataset, input.request()),
                *formats::create_array_sink(call.context(), format, file), layout.layout());
    file.commit();
    return Exit::done;
}

}  // namespace

const Command array_merge_command{
    .name = "array merge",
    .alias = "array convert",
    .summary = "Join per-rank arrays into one file",
    .examples =
        "muster array merge dump.*.mar -o run.mar\n"
        "muster array merge T.*.npy --grid 4,4,2 -o T.npy\n"
        "muster array merge T.*.bin --name T --dtype f4 --shape 512,512,512 --grid 4,4,4 -o T.mar\n"
        "muster array merge --manifest pieces.csv --dtype f8 --fill nan -o run.mar",
    .run = run};

const Command array_extract_command{.name = "array extract",
                                    .summary = "Write regions of variables",
                                    .examples =
                                        "muster array extract run.mar -v 'T[0:64, 10, ::2]' --step last -o T.npy\n"
                                        "muster array extract dump.*.mar -v 'T[z=10]' -v time -o level.mar\n"
                                        "muster array extract run.mar -v 'T[0:8, ...]' | muster array cat - -v T",
                                    .run = run};

}  // namespace muster::cli
