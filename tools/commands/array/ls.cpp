#include <cli/options/array_input.hpp>
#include <commands/array/commands.hpp>

#include <muster/array/text/listing.hpp>
#include <muster/base/text/parse.hpp>

namespace muster::cli {
namespace {

Exit run_array_ls(Invocation& call) {
    ArrayInput input(call);
    input.only_list();
    const ReportOutput output(call);
    bool chunks = false;
    call.flag("--chunks", chunks, "List each box and its writer");
    std::optional<array::Ranges> asked;
    call.option("--ranges", "stored|all", "all: read the values of files that do not store their ranges and NaNs",
                [&](const std::string& text) {
                    asked = parse_choice(text, "--ranges", {"stored", "all"}) == 0 ? array::Ranges::stored
                                                                                   : array::Ranges::all_with_counts;
                });
    call.parse();
    const auto names = [&](std::string_view wanted) {
        return std::ranges::any_of(output.table_options().columns,
                                   [&](const std::string& column) { return lower_case(trim(column)) == wanted; });
    };
    const array::Ranges usual =
        output.json() || names("min") || names("max") ? array::Ranges::all : array::Ranges::stored;
    const array::Ranges ranges =
        asked.value_or(names("nans") || names("infinities") ? array::Ranges::all_with_counts : usual);

    const array::Dataset dataset = input.open(output);
    array::Request request = input.request();
    request.only_real_values = true;
    const array::Selection selection = array::select(dataset, request);
    OutputFile file = output.open();
    if (output.json()) {
        array::print_json(dataset, selection, file, chunks, ranges);
    } else if (chunks) {
        array::print_chunks(dataset, selection, file, output.table_options());
    } else {
        array::print_variables(dataset, selection, file, output.table_options(), ranges);
    }
    file.commit();
    return Exit::done;
}

}  // namespace

const Command array_ls_command{.name = "array ls",
                               .summary = "List variables with their types, shapes, steps and ranges",
                               .examples =
                                   "muster array ls run.mar\n"
                                   "muster array ls dump.*.mar --chunks -v T --step last\n"
                                   "muster array ls run.mar --json",
                               .run = run_array_ls};

}  // namespace muster::cli
