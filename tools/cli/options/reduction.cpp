#include <cli/options/reduction.hpp>

#include <cli/screen.hpp>

#include <muster/array/reduce/reduce.hpp>
#include <muster/array/text/text_sink.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/array/placing/placing.hpp>

#include <filesystem>

namespace muster::cli {
namespace {

// It may have been pasted from Python, as in ['lat', 'lon'].
void add_names(std::string list, const std::string& option, std::vector<std::string>& names) {
    std::erase_if(list, [](char letter) { return letter == '\'' || letter == '"'; });
    if (trim(list).empty()) {
        fail(Fault::usage, "{}: is empty", option);
    }
    std::ranges::move(formats::parse_axis_names(list, option), std::back_inserter(names));
}

array::Grouping parse_grouping(const std::string& text) {
    std::string word(trim(text));
    std::ranges::replace(word, '_', '-');
    std::ranges::replace(word, ' ', '-');
    const auto& names = array::grouping_names;
    return static_cast<array::Grouping>(
        1 + parse_choice(word, "--by", {names[1], names[2], names[3], names[4], names[5], names[6]}));
}

}  // namespace

ReductionOptions::ReductionOptions(Invocation& call) : context_(&call.context()) {
    constexpr std::array helps{"The mean over these axes: time, lat,lon", "The sum over them",
                               "The least value along them", "The greatest value along them",
                               "The standard deviation over them"};
    call.group("Reduction");
    for (std::size_t i = 0; i < helps.size(); ++i) {
        const auto method = static_cast<array::Method>(i);
        call.repeated(array::Reduction{.method = method}.option(), "AXES", helps.at(i),
                      [this, method](const std::string& text) { add_axes(method, text); });
    }
    call.option("--by", "PERIOD", "A result for each day, month, season, year, month-of-year or season-of-year",
                [this](const std::string& text) { reduction_.grouping = parse_grouping(text); });
    call.repeated("--weights", "VAR", "Weigh the cells by this variable, or by those of a list that fit",
                  [this](const std::string& text) { add_names(text, "--weights", reduction_.weights); });
    call.flag("--equal-steps", reduction_.equal_steps, "Let steps weigh alike, whatever their time bounds");
    call.group("Tables (--to tsv|csv|json|jsonl|table)");
    call.flag("--coords", with_coordinates_, "Add the time and the values of the coordinates");
    call.repeated("--columns", "A,B", "The columns to print, in order", [this](const std::string& text) {
        std::ranges::for_each(split(text, ","), [&](std::string_view name) { columns_.emplace_back(name); });
    });
    call.flag("--no-header", no_header_, "Leave out the line of column names");
    call.after_parsing([this] {
        if (reduction_.axes.empty()) {
            throw Error(Fault::usage, "one of --mean, --sum, --min, --max and --std is needed",
                        "as in --mean time, or --max lat,lon");
        }
    });
}

void ReductionOptions::add_axes(array::Method method, const std::string& text) {
    const std::string option = array::Reduction{.method = method}.option();
    if (!reduction_.axes.empty() && method != reduction_.method) {
        throw Error(Fault::usage, fmt::format("{} and {} are two reductions: give one", reduction_.option(), option),
                    "to do one after the other, pipe the first to 'muster array reduce -'");
    }
    reduction_.method = method;
    add_names(text, option, reduction_.axes);
}

bool ReductionOptions::prints(const OutputOptions& output, bool verifies_or_rounds) const {
    std::filesystem::path name = lower_case(output.path());
    name = name.extension() == ".gz" ? name.stem() : name;
    const std::string format = output.to().empty() ? name.extension().string() : "." + lower_case(output.to());
    const bool has_table_options = with_coordinates_ || no_header_ || !columns_.empty();
    const bool is_table = output.is_given()
                              ? std::ranges::count(split(".tsv .csv .json .jsonl .ndjson .table .txt", " "), format) > 0
                              : has_table_options || ::isatty(STDOUT_FILENO) != 0;
    if (has_table_options && !is_table) {
        throw Error(Fault::usage, "--coords, --columns and --no-header are for tables", "--to tsv prints one");
    }
    if (verifies_or_rounds && is_table) {
        throw Error(Fault::usage, "--verify, --tolerance and --keepbits are for arrays, and not for tables");
    }
    return is_table;
}

void ReductionOptions::print(const ArrayInput& input, const OutputOptions& output) const {
    const TextName name(output.path(), output.to());
    array::Reduction reduction = reduction_;
    reduction.is_bare = true;
    const array::Reduced reduced = array::reduce(input.open(output), input.request(), reduction);
    OutputFile file = OutputFile::atomic(output.path(), output.overwrite());
    name.apply_to(file, true);
    if (file.is_terminal()) {
        context_->on_progress = nullptr;  // The bar would be drawn over the rows.
    }
    TableOptions table{.style = name.style, .columns = columns_, .header = !no_header_};
    table.screen = !output.is_given() && columns_.empty() ? screen_size().ws_col : table.screen;
    // The numbers of groups say nothing without their dates.
    const bool with_coordinates = with_coordinates_ || reduction.grouping != array::Grouping::all;
    array::copy(
        reduced.dataset, reduced.selection,
        *array::create_text(file, table, {.with_coordinates = with_coordinates, .with_dates = !input.is_raw()}));
    file.commit();
}

array::Reduction ReductionOptions::reduction_for(const formats::Format& output) const {
    array::Reduction reduction = reduction_;
    reduction.is_bare = !formats::as_array_format(output).has_names();
    return reduction;
}

}  // namespace muster::cli
