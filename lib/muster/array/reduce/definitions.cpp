#include <muster/array/reduce/definitions.hpp>

#include <muster/array/conventions/recoding.hpp>
#include <muster/array/numbers.hpp>
#include <muster/array/reduce/reduced_axes.hpp>
#include <muster/base/text/parse.hpp>

#include <fmt/core.h>

#include <cmath>

namespace muster::array {
namespace {

// In UDUNITS a space multiplies, and binds no tighter than a slash.
std::string as_factor(std::string_view units) {
    return units.find('/') == std::string_view::npos ? std::string(units) : fmt::format("({})", units);
}

// A weighted sum is another quantity.
void multiply_units(const Dataset& dataset, Outcome& outcome) {
    for (const Weight& weight : outcome.weights) {
        const std::string_view own = text_attribute(outcome.variable.attributes, "units");
        const std::string_view other =
            text_attribute(dataset.variables()[weight.coordinate.number].attributes, "units");
        if (!other.empty() && other != "1") {
            set_text_attribute(outcome.variable, "units", own.empty() ? "" : as_factor(own) + " " + as_factor(other));
            remove_attribute(outcome.variable, "standard_name");
        }
    }
}

// Nothing if it states none, and netCDF's default is only assumed.
std::optional<Bytes> stated_fill(const Variable& variable) {
    const std::vector<Bytes> fills = fill_values(variable);
    const bool is_stated = !variable.fill.empty() || find_attribute(variable.attributes, "_FillValue") != nullptr ||
                           find_attribute(variable.attributes, "missing_value") != nullptr;
    return is_stated && !fills.empty() ? std::optional(fills.front()) : std::nullopt;
}

// Such as -999 or 0 could well be a result. Those that models write cannot.
bool is_no_likely_result(const ElementType& type, ByteView fill) {
    constexpr long double least = 1e15;
    return std::abs(to_number(type, fill).value_or(0).real()) >= least;
}

// Unpacking makes a NaN of it, also where there is only a valid range to apply, as in all of MOM's output.
std::optional<Bytes> fill_before_unpacking(const Dataset& dataset, const Choice& choice) {
    const Variable& stored = dataset.join().stored_definition(choice.number, choice.steps.front());
    const bool is_alike = stored.type.kind == Kind::real && stored.type == choice.variable.type;
    const std::optional<Bytes> fill = is_alike ? stated_fill(stored) : std::nullopt;
    return fill && is_no_likely_result(stored.type, *fill) ? fill : stated_fill(choice.variable);
}

// What came before, without its last entry if that is a plain one for the steps; and the method of that entry.
std::pair<std::string, std::string> without_last_method(std::string_view before, const std::string& steps) {
    const std::vector<std::string_view> words = split(before, " ");
    const std::size_t count = words.size();
    if (count < 2 || words[count - 2] != steps + ":" || (count > 2 && words[count - 3].ends_with(':'))) {
        return {std::string(before), ""};
    }
    return {std::string(trim(before.substr(0, words[count - 2].data() - before.data()))), std::string(words.back())};
}

}  // namespace

void set_text_attribute(Variable& variable, const std::string& name, const std::string& text) {
    if (text_attribute(variable.attributes, name) != text || text.empty()) {
        remove_attribute(variable, name);
        if (!text.empty()) {
            variable.attributes.push_back(Attribute::text(name, text));
        }
    }
}

void define_anew(Variable& variable, const ElementType& type, Bytes fill) {
    remove_attribute(variable, actual_range);
    // muster's own marks tell of the axes, the other names and the rounding of the input. Some are for an attribute.
    std::erase_if(variable.attributes, [](const Attribute& attribute) {
        const std::string& name = attribute.name;
        return (name.starts_with("muster_") && name.find("_of_") == std::string::npos) ||
               name.starts_with("quantization") || name.starts_with("_Quantize");
    });
    store_plainly(variable, type, std::move(fill));
}

void define_reduced(const Dataset& dataset, const Reduction& reduction, bool may_lack_cells, Outcome& outcome) {
    const Variable& input = outcome.choice->variable;
    const ElementType own = input.type.kind == Kind::boolean ? type_of<std::uint8_t>() : number_type_of(input);
    const bool picks = outcome.method == Method::min || outcome.method == Method::max;
    const std::optional<Bytes> stated = fill_before_unpacking(dataset, *outcome.choice);
    const bool can_state_fill = stated && !reduction.is_bare;

    ElementType type = own == type_of<float>() || own == half_type ? type_of<float>() : type_of<double>();
    Bytes fill = type == type_of<float>() ? bytes_of(NAN) : bytes_of<double>(NAN);
    const bool is_integer = own.kind == Kind::signed_integer || own.kind == Kind::unsigned_integer;
    if (picks && is_integer && (can_state_fill || !(stated || may_lack_cells))) {
        type = own;
        fill = stated.value_or(Bytes());
    } else if (can_state_fill && type == own && (picks || is_no_likely_result(own, *stated))) {
        fill = *stated;
    }
    Variable& variable = outcome.variable;
    define_anew(variable, type, fill);
    if (find_attribute(input.attributes, "missing_value") != nullptr && !fill.empty()) {
        variable.attributes.push_back({.name = "missing_value", .type = type, .elements = fill});
    }
    // They name the values of single cells.
    if (!picks) {
        for (const char* name : {"flag_values", "flag_masks", "flag_meanings"}) {
            remove_attribute(variable, name);
        }
    }
    // Under --raw, the numbers are not in the variable's units.
    if (!Packing::of(input).changes_nothing()) {
        remove_attribute(variable, "units");
    }
    if (outcome.method == Method::sum) {
        multiply_units(dataset, outcome);
    }
}

void add_cell_method(const Dataset& dataset, const Reduction& reduction, Outcome& outcome) {
    constexpr std::array<std::string_view, 5> cf_names{"mean", "sum", "minimum", "maximum", "standard_deviation"};
    const std::string_view method = cf_names.at(static_cast<std::size_t>(outcome.method));
    const std::vector<std::string>& names = outcome.choice->variable.axis_names;
    const std::string steps = name_of_steps(dataset, outcome.choice->number);
    const bool is_cyclic = outcome.groups && (reduction.grouping == Grouping::month_of_year ||
                                              reduction.grouping == Grouping::season_of_year);
    std::string text(trim(text_attribute(outcome.variable.attributes, "cell_methods")));
    const auto [earlier, last_method] = without_last_method(text, steps);
    const auto append = [&](const std::string& entry) { text += text.empty() ? entry : " " + entry; };

    std::string axes = outcome.groups && !is_cyclic ? steps + ": " : "";
    for (std::size_t i = 0; i < outcome.axes.size() && !names.empty(); ++i) {
        axes += names[outcome.axes[i]] + ": ";
    }
    // A mean of means is a mean, and so it is with all but the deviation.
    const bool repeats = outcome.groups && last_method == method && outcome.method != Method::std;
    const bool has_one_a_year = is_cyclic && !outcome.groups->pools_within_years && !last_method.empty();
    if (repeats || has_one_a_year) {
        text = earlier;
    }
    if (!axes.empty()) {
        append(axes.append(method));
    }
    if (is_cyclic) {
        const std::string_view pooled = outcome.method == Method::std ? "point" : method;
        append(fmt::format("{0}: {1} within years {0}: {2} over years", steps,
                           has_one_a_year ? std::string_view(last_method) : pooled, method));
    }
    set_text_attribute(outcome.variable, "cell_methods", text);
}

}  // namespace muster::array
