#include <cli/options/array_input.hpp>
#include <commands/array/commands.hpp>

#include <muster/array/text/match_printer.hpp>
#include <muster/base/text/parse.hpp>

namespace muster::cli {
namespace {

Exit run_array_find(Invocation& call) {
    std::optional<array::Condition> condition;
    std::uint64_t count = 1;
    bool coordinates = false;
    call.group("Search");
    call.option("--where", "CONDITION", "nan, inf, missing, min, max, '>1e3', '<=0', 'nan or inf'",
                [&](const std::string& text) { condition = array::parse_condition(text, "--where"); });
    call.option("-n,--count", "N|all", "How many cells (default 1)", [&](const std::string& text) {
        count = lower_case(trim(text)) == "all" ? INT64_MAX : parse_integer(text, "-n", 1);
    });
    call.flag("--coords", coordinates, "Add the time and the values of the coordinates");
    ArrayInput input(call, ArrayInput::Values::looked_at);
    const TextOutput output(call);
    call.parse();
    if (!condition) {
        throw Error(Fault::usage, "--where is needed", "give --where nan, for one, or --where '>1e3'");
    }

    // A run that blows up leaves its valid range first.
    if (!condition->takes_missing) {
        input.keep_invalid_floats();
    }
    const array::Dataset dataset = input.open(output);
    array::Request request = input.request();
    request.only_real_values = true;
    const array::Selection selection = array::select(dataset, request);
    OutputFile file = output.open();
    const bool has_found = array::print_matches(dataset, selection, *condition, count, file, output.table_options(),
                                                {.with_coordinates = coordinates, .with_dates = !input.is_raw()});
    file.commit();
    return has_found ? Exit::done : Exit::answer_is_no;
}

}  // namespace

const Command array_find_command{.name = "array find",
                                 .summary = "Find the first NaN, an extreme or a value, and who wrote it",
                                 .examples =
                                     "muster array find dump.*.mar --where max\n"
                                     "muster array find ocean.nc.* -v sst --where '>0.9' -n 10 --coords",
                                 .run = run_array_find};

}  // namespace muster::cli
