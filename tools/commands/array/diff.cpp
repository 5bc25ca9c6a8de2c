#include <cli/options/array_input.hpp>
#include <cli/options/two_sides.hpp>
#include <commands/array/commands.hpp>

#include <muster/array/element_text.hpp>
#include <muster/array/text/step_error_printer.hpp>
#include <muster/base/fail.hpp>

namespace muster::cli {
namespace {

double parse_tolerance(const std::string& text, std::string_view option) {
    const std::optional<Bytes> element = array::parse_element(text, array::type_of<double>());
    const double number = element ? load<double>(element->data()) : -1;
    if (number < 0 || std::isnan(number)) {
        fail(Fault::usage, "{}: '{}' is not a number of 0 or more", option, text);
    }
    return number;
}

// The options that place and join pieces are meant for a side that has pieces.
formats::ArrayInputOptions options_for(formats::ArrayInputOptions options, std::span<const Input> own,
                                       std::span<const Input> other) {
    const formats::Format* format = formats::recognise(*own.front().file);
    formats::Placing& placing = options.placing;
    if (own.size() == 1 && other.size() > 1) {
        placing = format != nullptr
                      ? formats::Placing()
                      : formats::Placing{.type = placing.type, .shape = placing.shape, .order = placing.order};
        options.join.step_pattern.clear();
        options.join.expected_ranks.reset();
    } else if (format != nullptr && (format->half != formats::Half::array || !as_array_format(*format).needs_placing)) {
        placing = {};
    }
    return options;
}

bool is_bare(const array::Dataset& dataset) {
    return dataset.join().data_model() <= array::DataModel::one_array && dataset.variables().size() == 1 &&
           dataset.variables()[0].constant;
}

// It holds what `extract` would write, and that is the stored values.
bool is_flat(std::span<const Input> side) {
    const formats::Format* format = formats::recognise(*side.front().file);
    return format == nullptr || (format->half == formats::Half::array && !as_array_format(*format).has_names());
}

void require_all_arrays(const array::Dataset& dataset) {
    for (const auto& source : dataset.join().sources()) {
        if (source->contents().lacks_arrays) {
            throw Error(Fault::limit, source->name() + ": has arrays that cannot be read, and so not compared",
                        "the others agree; -v '*' asks about those alone");
        }
    }
}

// Returns whether the sides agree.
bool print_any_differences(const array::Side& first, const array::Side& second, const array::Request& request,
                           std::optional<array::Tolerance> tolerance, OutputFile& output, const TableOptions& options) {
    const std::vector<array::Difference> found = array::differences(first, second, request, tolerance);
    if (!found.empty()) {
        print_differences(found, output, options);
    }
    return found.empty();
}

Exit run_array_diff(Invocation& call) {
    ArrayInput input(call, ArrayInput::Values::looked_at);
    const TwoSides sides(call);
    std::optional<double> absolute;
    std::optional<double> relative;
    call.group("Tolerance (default: the same bits)");
    call.option("--atol", "X", "Allow this difference",
                [&](const std::string& text) { absolute = parse_tolerance(text, "--atol"); });
    call.option("--rtol", "X", "And this share of B's value",
                [&](const std::string& text) { relative = parse_tolerance(text, "--rtol"); });
    const TextOutput output(call);
    bool each_step = false;
    call.flag("--each-step", each_step, "For each variable and step: cells that differ, largest and RMS error");
    call.parse();
    if (each_step) {
        input.want_steps();
    }

    const auto [first, second] = sides.list(input.options(), output.path());
    formats::ArrayInputOptions options = input.open_options(output.path());
    if (!options.placing.manifest.empty()) {
        throw Error(Fault::usage, "--manifest could be meant for either side",
                    "pipe 'muster array merge' into 'muster array diff - B'");
    }
    options.join.unpack = options.join.unpack && (input.asks_to_unpack() || (!is_flat(first) && !is_flat(second)));
    const auto open_both = [&](bool wants_steps) {
        formats::ArrayInputOptions own = options;
        own.wants_steps = wants_steps;
        array::Dataset a = formats::open_arrays(call.context(), first, options_for(own, first, second));
        own.join.time_models = input.is_raw() ? std::vector<array::Variable>() : a.variables();
        return std::pair(std::move(a), formats::open_arrays(call.context(), second, options_for(own, second, first)));
    };
    // A joined file is compared with its months, whatever its dimension of time; but subscripts count a lone file's
    // axes, and a native file keeps the axis that it was given.
    const auto has_subscripts = [](const std::string& text) { return text.ends_with(']'); };
    const bool needs_steps = options.wants_steps || first.size() > 1 || second.size() > 1;
    const bool tries_steps = !needs_steps && !is_flat(first) && !is_flat(second) &&
                             std::ranges::none_of(input.request().variables, has_subscripts);
    auto [a, b] = open_both(needs_steps || tries_steps);
    if (tries_steps && a.steps().empty() != b.steps().empty()) {
        std::tie(a, b) = open_both(false);
    }
    const auto tolerance = absolute || relative
                               ? std::optional(array::Tolerance{absolute.value_or(0), relative.value_or(0)})
                               : std::nullopt;
    const array::Side ours{a, is_bare(a)};
    const array::Side theirs{b, is_bare(b)};
    OutputFile file = output.open();
    const bool agree = (each_step ? array::print_step_errors : print_any_differences)(
        ours, theirs, input.request(), tolerance, file, output.table_options());
    if (agree && input.request().variables.empty()) {
        require_all_arrays(a);
        require_all_arrays(b);
    }
    file.commit();
    return agree ? Exit::done : Exit::answer_is_no;
}

}  // namespace

const Command array_diff_command{.name = "array diff",
                                 .summary = "Tell whether two sets of arrays have the same values",
                                 .examples =
                                     "muster array diff ocean.nc.* --with ocean.nc\n"
                                     "muster array diff old.mar new.mar -v T --rtol 1e-6\n"
                                     "muster array diff old.mar new.mar --each-step",
                                 .run = run_array_diff};

}  // namespace muster::cli
