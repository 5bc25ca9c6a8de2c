#include <cli/options/array_input.hpp>
#include <commands/array/commands.hpp>

#include <muster/array/copy/copy.hpp>
#include <muster/array/text/text_sink.hpp>

namespace muster::cli {
namespace {

Exit run_array_cat(Invocation& call) {
    const ArrayInput input(call, ArrayInput::Values::looked_at);
    const TextOutput output(call);
    bool coordinates = false;
    call.flag("--coords", coordinates, "Add the time and the values of the coordinates");
    call.parse();

    const array::Dataset dataset = input.open(output);
    OutputFile file = output.open();
    array::copy(dataset, array::select(dataset, input.request()),
                *array::create_text(file, output.table_options(),
                                    {.with_coordinates = coordinates, .with_dates = !input.is_raw()}));
    file.commit();
    return Exit::done;
}

}  // namespace

const Command array_cat_command{.name = "array cat",
                                .summary = "Print values, a row for each element",
                                .examples =
                                    "muster array cat run.mar -v 'T[0:4, 10]' --step last\n"
                                    "muster array cat dump.*.mar -v 'T[y=3, x=7]' --columns step,value --to csv\n"
                                    "muster array cat ocean.nc.* -v 'sst[lat~-30, lon~150]' --coords",
                                .run = run_array_cat};

}  // namespace muster::cli
