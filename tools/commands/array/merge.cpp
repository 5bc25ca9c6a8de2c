// `merge` and `extract` differ only in what they are for.

#include <commands/array/array_input.hpp>
#include <commands/array/commands.hpp>

#include <muster/array/copy.hpp>
#include <muster/base/fail.hpp>

namespace muster::cli {
namespace {

Exit run(Invocation& call) {
    using Kind = array::Layout::Kind;
    const ArrayInput input(call);
    const DataOutput output(call);
    std::optional<array::Layout> layout;
    call.option("--layout", "coalesce|keep", "Join chunks as far as they go (default), or keep the writers'",
                [&](const std::string& text) {
                    if (text != "coalesce" && text != "keep") {
                        fail(Fault::usage, "--layout: '{}' is neither coalesce nor keep", text);
                    }
                    layout = {.kind = text == "keep" ? Kind::keep : Kind::coalesce};
                });
    call.option("--chunks", "N,N...", "Cut the output into a regular grid of such chunks",
                [&](const std::string& text) {
                    if (layout) {
                        fail(Fault::usage, "--layout and --chunks both lay out the chunks: give one of them");
                    }
                    layout = {.kind = Kind::grid, .chunk = formats::parse_coords(text, "--chunks", 1)};
                });
    call.parse();

    const formats::Format& format = output.format(formats::Half::array);
    const array::Dataset dataset = input.open(output);
    OutputFile file = output.open();
    array::copy(dataset, array::select(dataset, input.request()),
                *formats::create_array_sink(call.context(), format, file), layout.value_or(array::Layout()));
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
