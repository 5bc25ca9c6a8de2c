#include <muster/array/select/rounding_rules.hpp>

#include <muster/array/conventions/error_bound.hpp>
#include <muster/array/element_text.hpp>
#include <muster/array/numbers.hpp>
#include <muster/array/select/companions.hpp>
#include <muster/array/select/coordinates.hpp>
#include <muster/array/select/selection.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>

namespace muster::array {
namespace {

constexpr std::string_view tolerance_option = "--tolerance";
constexpr std::string_view keepbits_option = "--keepbits";

// Also with the exponent as Fortran writes it.
std::optional<double> to_tolerance(std::string_view text) {
    std::string word = lower_case(text);
    std::ranges::replace(word, 'd', 'e');
    const std::optional<Bytes> element = parse_element(word, type_of<double>());
    const double number = element ? load<double>(element->data()) : -1;
    return std::isfinite(number) && number >= 0 ? std::optional(number) : std::nullopt;
}

// Many files do not say which of their variables are coordinates.
bool looks_like_a_coordinate(const Variable& variable) {
    const std::string name = lower_case(variable.name.substr(variable.name.rfind('/') + 1));
    const std::string units = lower_case(text_attribute(variable.attributes, "units"));
    constexpr std::array<std::string_view, 8> names{"lat",     "lon",     "latitude", "longitude",
                                                    "nav_lat", "nav_lon", "nav_lev",  "time"};
    constexpr std::array<std::string_view, 4> directions{"north", "east", "_n", "_e"};
    const auto ends_units = [&](std::string_view direction) { return units.ends_with(direction); };
    return std::ranges::count(names, name) > 0 || name.ends_with("_bnds") || name.ends_with("_bounds") ||
           (units.starts_with("degree") && std::ranges::any_of(directions, ends_units)) || is_time_units(units) ||
           find_attribute(variable.attributes, "axis") != nullptr ||
           find_attribute(variable.attributes, "muster_scale") != nullptr;
}

// Which variables describe the grid: CF wants those as exact as they can be had.
class GridVariables {
public:
    explicit GridVariables(const Dataset& dataset) : dataset_(&dataset) {
        for (std::size_t number = 0; number < dataset.variables().size(); ++number) {
            const Variable& variable = dataset.variables()[number];
            if (const std::optional<std::size_t> time = dataset.join().time_variable_of(number)) {
                coordinates_.insert(*time);
            }
            for (const std::string& axis : variable.axis_names) {
                add(variable, axis, coordinates_);
            }
            for (const std::string_view attribute : {"coordinates", "bounds", "climatology", "edges"}) {
                add_all(variable, attribute, coordinates_);
            }
            for (const std::string_view attribute : {"cell_measures", "formula_terms", "grid_mapping"}) {
                add_all(variable, attribute, terms_);
            }
        }
    }

    // Why it stays exact, which for some depends on whether a rule names it. Empty if it does not.
    [[nodiscard]] std::string obstacle(std::size_t number, bool is_named) const {
        const Variable& variable = dataset_->variables()[number];
        if (coordinates_.contains(number)) {
            return "is a coordinate or its bounds, which stay exact";
        }
        if (std::string own = obstacle_to_rounding(variable); !own.empty() || is_named) {
            return own;
        }
        if (terms_.contains(number) || looks_like_a_coordinate(variable)) {
            return "seems to describe the grid, so it is rounded only by its name";
        }
        return variable.axes == 0 ? "is a scalar, so it is rounded only by its name" : "";
    }

private:
    void add(const Variable& user, std::string_view name, std::set<std::size_t>& numbers) const {
        if (const auto found = name.starts_with('/') ? dataset_->find(name) : find_near(*dataset_, user.name, name)) {
            numbers.insert(*found);
        }
    }

    void add_all(const Variable& user, std::string_view attribute, std::set<std::size_t>& numbers) const {
        for (const std::string_view name : names_in(attribute, text_attribute(user.attributes, attribute))) {
            add(user, name, numbers);
        }
    }

    const Dataset* dataset_;
    std::set<std::size_t> coordinates_;
    std::set<std::size_t> terms_;
};

}  // namespace

RoundingRules::RoundingRules(const Request& request) : is_for_native_(request.is_for_native) {
    for (const std::string& text : request.tolerances) {
        parse(tolerance_option, text);
    }
    for (const std::string& text : request.keepbits) {
        parse(keepbits_option, text);
    }
}

// A number without a name can only come first, so that a decimal comma is an error and not a second number.
void RoundingRules::parse(std::string_view option, std::string_view text) {
    std::string_view rest = trim(text);
    const auto pass = [&](std::size_t end) {
        rest.remove_prefix(std::min(rest.find_first_not_of(",; \t", end), rest.size()));
    };
    if (rest.find('=') == std::string_view::npos) {
        add(option, "", rest, text);
        return;
    }
    if (const std::string_view first = rest.substr(0, rest.find_first_of(",;")); to_tolerance(first)) {
        add(option, "", first, text);
        pass(first.size());
    }
    while (!rest.empty()) {
        const std::size_t sign = rest.find('=');
        const std::string_view names = trim(rest.substr(0, sign));
        if (sign == std::string_view::npos || names.empty()) {
            throw Error(Fault::usage, fmt::format("{}: '{}' has a number without a name", option, text),
                        "the one for all comes first, as in '10, T=12'; fractions have a point");
        }
        rest = trim(rest.substr(sign + 1));
        const std::string_view number = rest.substr(0, rest.find_first_of(",; \t"));
        add(option, names, number, text);
        pass(number.size());
    }
}

void RoundingRules::add(std::string_view option, std::string_view names, std::string_view number,
                        std::string_view text) {
    Precision precision;
    if (option == keepbits_option) {
        precision.keepbits = static_cast<int>(parse_integer(number, option, 1, mantissa_bits(type_of<double>())));
    } else if (const std::optional<double> tolerance = to_tolerance(number)) {
        precision.tolerance = *tolerance;
    } else {
        throw Error(Fault::usage, fmt::format("{}: '{}' needs a finite number of 0 or more", option, text),
                    "it is in the variable's own units, as in 0.01, 1e-3 or T=0.01");
    }
    for (const std::string_view name : split(names, ",")) {
        if (!names.empty() && trim(name).empty()) {
            fail(Fault::usage, "{}: '{}' has an empty name", option, text);
        }
        rules_.push_back({.option = option, .name = std::string(trim(name)), .precision = precision});
    }
}

void RoundingRules::offer(Rule& rule, Match match, const Variable& variable, const std::string& obstacle,
                          Ruling& standing) {
    // A tolerance of 0 asks for nothing that could be refused.
    const bool is_exact = rule.precision.tolerance == 0 && rule.precision.keepbits == 0;
    rule.is_used = rule.is_used || obstacle.empty() || is_exact;
    if (!obstacle.empty()) {
        rule.obstacle = fmt::format("'{}' {}", variable.name, obstacle);
        if (match == Match::name && !is_exact) {
            throw Error(Fault::usage, fmt::format("{}: {}", rule.option, rule.obstacle),
                        Packing::of(variable).changes_nothing() ? "" : "--unpack makes floats of it");
        }
        return;
    }
    if (match == Match::name && rule.precision.keepbits > mantissa_bits(variable.type)) {
        fail(Fault::usage, "{}: '{}' is {}, whose mantissa has only {} bits", rule.option, variable.name,
             variable.type.name(), mantissa_bits(variable.type));
    }
    if (match == standing.match && rule.option != standing.rule->option) {
        throw Error(Fault::usage, fmt::format("--tolerance and --keepbits are both for '{}'", variable.name),
                    "name the variables that one of them is for");
    }
    if (match >= standing.match) {
        standing = {.match = match, .rule = &rule};
    }
}

void RoundingRules::apply(const Dataset& dataset, std::vector<Choice>& choices) {
    if (rules_.empty()) {
        return;
    }
    const GridVariables grid(dataset);
    std::vector<std::size_t> chosen;
    std::ranges::transform(choices, std::back_inserter(chosen), &Choice::number);
    std::vector<Ruling> rulings(dataset.variables().size());
    // The closest first, so that two options do not clash over a variable which a closer rule has settled.
    for (const Match match : {Match::name, Match::pattern, Match::all}) {
        for (Rule& rule : rules_) {
            const bool is_name = dataset.find(rule.name) || rule.name.find_first_of("*?[") == std::string::npos;
            if (const Match named = is_name ? Match::name : Match::pattern;
                match != (rule.name.empty() ? Match::all : named)) {
                continue;
            }
            for (const std::size_t number : match == Match::all ? chosen : matching(dataset, rule.name)) {
                offer(rule, match, dataset.variables()[number], grid.obstacle(number, match == Match::name),
                      rulings[number]);
            }
        }
    }
    for (Choice& choice : choices) {
        if (const Rule* rule = rulings[choice.number].rule) {
            choice.rounding =
                begin_rounding(choice.variable, rule->precision, is_for_native_, choice.filler.value_or(Bytes()));
            choice.series = {};
        }
    }
}

void RoundingRules::require_all_used(const std::string& inputs) const {
    for (const Rule& rule : rules_) {
        if (!rule.is_used) {
            fail(Fault::usage, "{}: {}{} finds nothing to round: {}", inputs, rule.option,
                 rule.name.empty() ? "" : fmt::format(" for '{}'", rule.name),
                 rule.obstacle.empty() ? "there is no such variable" : rule.obstacle);
        }
    }
}

}  // namespace muster::array
