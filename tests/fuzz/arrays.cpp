#include "targets.hpp"

#include <muster/array/live/live_merge.hpp>
#include <muster/array/query/statistics.hpp>
#include <muster/array/text/listing.hpp>
#include <muster/array/text/match_printer.hpp>
#include <muster/base/table/table_reader.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/array_files.hpp>
#include <muster/formats/multi_file.hpp>
#include <muster/operations/check.hpp>

namespace muster::fuzz {
namespace {

using array::Choice;
using array::Dataset;
using array::Selection;

// Judged on the cells as the library decodes them, since a slash can be written in several ways.
bool manifest_stays_here() {
    bool stays = true;
    attempt([&] {
        for (TableReader table(std::make_shared<InputFile>("manifest"), {"file", "offset"}); stays && table.next();) {
            stays = table.cell(table.column("file")).find('/') == std::string_view::npos;
        }
    });
    return stays;
}

formats::ArrayInputOptions options_of(const Case& input) {
    formats::ArrayInputOptions options;
    formats::Placing& placing = options.placing;
    for (const auto& [name, text] : input.options()) {
        if (name == "dtype") {
            placing.type = array::parse_type(text, name);
        } else if (name == "shape") {
            placing.shape = formats::parse_coords(text, name);
        } else if (name == "grid") {
            placing.grid = formats::parse_coords(text, name, 1);
        } else if (name == "ghost") {
            placing.ghost = formats::parse_coords(text, name);
        } else if (name == "order") {
            placing.order = formats::parse_order(text, name);
        } else if (name == "skip") {
            placing.skip = parse_size(text, name);
        } else if (name == "records") {
            placing.records = formats::parse_records(text);
        } else if (name == "skip-records") {
            placing.skip_records = parse_integer(text, name, 0);
        } else if (name == "fill") {
            options.join.fills = {text};
        }
    }
    placing.manifest = input.files().contains("manifest") && manifest_stays_here() ? "manifest" : "";
    options.join.step_pattern = input.option("step-from").value_or("");
    options.join.concat = input.option("concat").has_value();
    options.join.partial = input.option("partial").has_value();
    options.only_lists = options.join.partial;
    return options;
}

struct Size {
    double bytes = 0;
    /// Some of the cells need not be stored anywhere, so that a small file may honestly have any number.
    bool may_be_unstored = false;

    [[nodiscard]] bool is_small() const { return bytes < (1U << 16U); }
};

Size size_of(const Dataset& dataset, const Selection& selection) {
    constexpr double cost_of_field = 256;
    Size size{.may_be_unstored = !dataset.join().options().fills.empty()};
    for (const auto& source : dataset.join().sources()) {
        size.may_be_unstored |= source->contents().format == "zarr";
    }
    for (const Choice& choice : selection.choices) {
        for (const array::Step step : choice.steps) {
            if (size.may_be_unstored && !size.is_small()) {
                return size;
            }
            for (const array::JoinedField& part : join_fields(dataset, choice, step)) {
                size.bytes += cost_of_field + static_cast<double>(array::volume(part.shape) * part.type.size);
                size.may_be_unstored |= std::ranges::any_of(
                    part.contributions, [](const array::Contribution& own) { return own.chunk->is_made_up; });
            }
        }
    }
    return size;
}

// A few cells of the last own of a few variables.
Selection corner_of(const Dataset& dataset, Selection selection) {
    std::erase_if(selection.choices, [](const Choice& choice) { return choice.steps.empty(); });
    selection.choices.resize(std::min<std::size_t>(selection.choices.size(), 4));
    std::set<array::Step> steps;
    for (Choice& choice : selection.choices) {
        choice.steps = {choice.steps.back()};
        steps.insert(choice.steps.back());
        choice.subscripts.assign(choice.variable.axes, {.start = 0, .stop = 0});
        const std::vector<array::JoinedField> parts = join_fields(dataset, choice, choice.steps.back());
        if (parts.empty() || parts.back().contributions.empty()) {
            continue;
        }
        const array::Box& box = parts.back().contributions.back().chunk->box;
        for (std::size_t axis = 0; axis < box.axes(); ++axis) {
            const std::int64_t first = std::max(box.origin[axis], box.end(axis) - (axis + 1 == box.axes() ? 3 : 1));
            choice.subscripts[axis] = {.start = first, .stop = box.end(axis), .stride = axis == 1 ? 2 : 1};
        }
    }
    steps.erase(array::no_step);
    selection.steps.assign(steps.begin(), steps.end());
    return selection;
}

void write_natively(const Dataset& dataset, const Selection& selection) {
    const Context& context = dataset.context();
    OutputFile output = scratch_output();
    copy(dataset, selection, *create_array_sink(context, *formats::formats_of(formats::Half::array).front(), output));
    must_read_back([&](const Context& strict) {
        const Dataset again = formats::open_arrays(strict, std::vector<Input>{{.file = output.read_back()}});
        OutputFile listing = scratch_output();
        print_chunks(again, select(again, {}), listing, {});
    });
}

void use(const Case& input, const Dataset& dataset) {
    const Selection all = select(dataset, {});
    const Size size = size_of(dataset, all);
    const Selection stored = size.is_small() || !size.may_be_unstored ? all : corner_of(dataset, all);
    const auto few = [&] { return size.is_small() ? all : corner_of(dataset, all); };
    OutputFile output = scratch_output();
    const std::vector<std::function<void()>> commands{
        [&] { print_json(dataset, stored, output, true, array::Ranges::all); },
        [&] { print_variables(dataset, stored, output, {}, array::Ranges::stored); },
        [&] { print_statistics_json(measure(dataset, stored, true), output); },
        [&] {
            for (const char* condition : {"nan or inf or missing", "max"}) {
                std::ignore = print_matches(dataset, stored, array::parse_condition(condition, ""), 3, output, {}, {});
            }
        },
        [&] {
            copy(dataset, corner_of(dataset, all),
                 *array::create_text(output, {}, {.with_coordinates = size.is_small()}));
        },
        [&] {
            Selection one = few();
            one.choices.resize(std::min<std::size_t>(one.choices.size(), 1));
            const std::string no_path;
            const formats::Format& npy = formats::output_format(formats::Half::array, no_path, "npy");
            copy(dataset, one, *create_array_sink(dataset.context(), npy, output));
        }};
    for (std::size_t number = 0; number < commands.size(); ++number) {
        if (input.takes(number, commands.size())) {
            attempt(commands[number]);
        }
    }
    if (const auto variable = input.option("variable"); variable && size.is_small()) {
        attempt([&] {
            const array::Request request{
                .variables = {*variable}, .steps = input.option("step").value_or(""), .with_coordinates = true};
            write_natively(dataset, select(dataset, request));
        });
    }
    write_natively(dataset, stored);
}

void open_and_use(const Case& input, const Context& context, const std::vector<std::string>& arguments) {
    use(input, formats::open_arrays(context, list_inputs(context, arguments), options_of(input)));
}

}  // namespace

void read_arrays(Case& input) {
    with_and_without_salvage([&](const Context& context) { open_and_use(input, context, input.arguments()); });
}

void read_native_arrays(Case& input) {
    read_arrays(input);
    if (input.takes(0, 3)) {
        with_and_without_salvage([&](const Context& context) { open_and_use(input, context, {input.pipe()}); });
    }
    if (input.takes(2, 3)) {
        with_and_without_salvage([&](const Context& context) {
            std::ignore = check(context, list_inputs(context, input.arguments()), "", formats::Depth::full);
        });
    }
    if (input.takes(1, 3)) {
        with_and_without_salvage([&](const Context& context) {
            const auto paths = input.files().size() > 1 ? input.arguments() : std::vector{input.pipe()};
            merge_live(context, *array::follow_files(context, paths),
                       {.join = {.partial = true}, .timeout = Seconds(0)}, scratch_output());
        });
    }
}

}  // namespace muster::fuzz
