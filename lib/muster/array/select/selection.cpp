#include <muster/array/select/selection.hpp>

#include <muster/array/conventions/recoding.hpp>
#include <muster/array/element_text.hpp>
#include <muster/array/select/by_coordinates.hpp>
#include <muster/array/select/by_dates.hpp>
#include <muster/array/select/companions.hpp>
#include <muster/array/select/joined_field.hpp>
#include <muster/array/select/rounding_rules.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/base/text/spelling.hpp>

#include <fnmatch.h>

namespace muster::array {
namespace {

std::string shortened(const std::string& list) {
    constexpr std::size_t longest = 200;
    return list.size() <= longest ? list : list.substr(0, list.rfind(',', longest)) + ", ...";
}

std::string names_of(const Dataset& dataset, const std::vector<std::size_t>& variables) {
    std::string names;
    for (const std::size_t variable : variables) {
        names += (names.empty() ? "" : ", ") + dataset.variables()[variable].name;
    }
    return shortened(names);
}

bool is_glob(std::string_view name) { return name.find_first_of("*?[") != std::string_view::npos; }

std::vector<std::size_t> require(const Dataset& dataset, std::string_view name) {
    std::vector<std::size_t> found = matching(dataset, name);
    if (found.empty()) {
        std::vector<std::string> names;
        for (const Variable& variable : dataset.variables()) {
            names.push_back(variable.name);
            names.push_back(variable.name.substr(variable.name.rfind('/') + 1));
        }
        throw Error(Fault::usage, fmt::format("{}: there is no variable '{}'", dataset.name(), name),
                    suggest(name, names, "the variables are " + names_of(dataset, matching(dataset, "*"))));
    }
    if (found.size() > 1 && !is_glob(name)) {
        fail(Fault::usage, "{}: '{}' could be any of {}", dataset.name(), name, names_of(dataset, found));
    }
    return found;
}

// A pattern's variables are cut along those of the named axes that each has.
std::string for_axes_of(const Dataset& dataset, const Variable& variable, const std::vector<std::size_t>& all,
                        std::string_view subscripts) {
    std::string kept;
    for (const std::string_view item : split(subscripts, ",")) {
        const auto has_axis = [name = trim(item.substr(0, item.find_first_of("=~")))](const Variable& some) {
            return std::ranges::count(some.axis_names, name) > 0;
        };
        if (has_axis(variable) ||
            std::ranges::none_of(all, [&](std::size_t other) { return has_axis(dataset.variables()[other]); })) {
            kept.append(item).push_back(',');
        }
    }
    return kept.substr(0, kept.size() - 1);
}

void add_choices(const Dataset& dataset, std::string_view text, const ChosenSteps& chosen_steps,
                 std::vector<Choice>& choices) {
    std::string_view name = dataset.find(text) ? text : trim(text);
    std::optional<std::string_view> subscripts;
    if (const std::size_t bracket = name.rfind('[');
        !dataset.find(name) && name.ends_with(']') && bracket != std::string_view::npos) {
        subscripts = name.substr(bracket + 1, name.size() - bracket - 2);
        name = trim(name.substr(0, bracket));
    }
    const std::vector<std::size_t> numbers = require(dataset, name);
    for (const std::size_t number : numbers) {
        Choice choice{.number = number,
                      .variable = dataset.variables()[number],
                      .named = !is_glob(name) || dataset.find(name).has_value()};
        const std::string own = subscripts ? for_axes_of(dataset, choice.variable, numbers, *subscripts) : "";
        if (subscripts && (!own.empty() || subscripts->empty())) {
            choice.subscripts =
                own.find('~') != std::string::npos
                    ? subscripts_by_coordinates(dataset, number, own, chosen_steps)
                    : parse_subscripts(own, choice.variable, fmt::format("{}[{}]", choice.variable.name, own));
        }
        choices.push_back(std::move(choice));
    }
}

std::vector<Choice> choose_variables(const Dataset& dataset, const Request& request, const ChosenSteps& chosen_steps) {
    std::vector<Choice> found;
    for (const std::string& text : request.variables) {
        add_choices(dataset, text, chosen_steps, found);
    }
    for (std::size_t number = 0; request.variables.empty() && number < dataset.variables().size(); ++number) {
        found.push_back({.number = number, .variable = dataset.variables()[number]});
    }
    std::vector<bool> excluded(dataset.variables().size());
    for (const std::string& glob : request.excluded) {
        const std::vector<std::size_t> matches = matching(dataset, glob);
        if (matches.empty()) {
            dataset.context().note(fmt::format("--exclude '{}' matches no variable", glob));
        }
        for (const std::size_t number : matches) {
            excluded[number] = true;
        }
    }
    std::vector<Choice> choices;
    std::vector<bool> is_done = excluded;
    for (Choice& choice : found) {
        if (!is_done[choice.number]) {
            // Whatever else names it adds nothing to the whole of it.
            is_done[choice.number] = choice.subscripts.empty();
            choices.push_back(std::move(choice));
        }
    }
    if (choices.empty() && !found.empty()) {
        fail(Fault::usage, "{}: --exclude leaves no variable", dataset.name());
    }
    if (request.with_coordinates && !request.variables.empty()) {
        add_companions(dataset, excluded, choices);
    }
    if (request.with_coordinates) {
        drop_references_to_others(dataset, choices);
    }
    return choices;
}

// A value for one variable wins over the one for all.
class StepChooser {
public:
    StepChooser(const Dataset& dataset, const std::vector<Choice>& choices)
        : dataset_(&dataset), all_(dataset.steps()) {
        for (const Choice& choice : choices) {
            if (!choice.variable.constant && !choice.steps.empty()) {
                first_ = std::min(first_.value_or(choice.steps.front()), choice.steps.front());
                last_ = std::max(last_.value_or(choice.steps.back()), choice.steps.back());
            }
        }
    }

    void add(std::string_view item) {
        if (all_.empty()) {
            fail(Fault::usage, "{}: there are no steps for --step to choose from", dataset_->name());
        }
        if (const std::string word = lower_case(trim(item)); word == "first" || word == "last") {
            chosen.insert(word == "first" ? first_.value_or(all_.front()) : last_.value_or(all_.back()));
            return;
        }
        const Subscript range = parse_subscript(item, "--step");
        if (all_.front() >= 0 && std::min(range.start.value_or(0), range.stop.value_or(0)) < 0) {
            throw Error(Fault::usage, fmt::format("--step: '{}' is negative, and steps go by their own numbers", item),
                        "'last' is the last; the steps are " + shortened(steps_text(all_)));
        }
        if (range.is_index) {
            add_required(*range.start);
        } else if (range.stride) {
            add_strided(range);
        } else {
            const auto begin = std::ranges::lower_bound(all_, range.start.value_or(no_step));
            const auto end = range.stop ? std::ranges::lower_bound(all_, *range.stop) : all_.end();
            if (begin >= end) {
                refuse("in " + to_text(range));
            }
            chosen.insert(begin, end);
        }
    }

    std::set<Step> chosen;
    /// Those that were given by number.
    std::set<Step> required;

private:
    [[noreturn]] void refuse(const std::string& which) const {
        throw Error(Fault::usage, fmt::format("{}: there is no step {}", dataset_->name(), which),
                    "the steps are " + shortened(steps_text(all_)));
    }

    void add_required(Step step) {
        if (!std::ranges::binary_search(all_, step)) {
            refuse(std::to_string(step));
        }
        chosen.insert(step);
        required.insert(step);
    }

    void add_strided(const Subscript& range) {
        const auto inside = [&](Step step) { return range.stop ? step < *range.stop : step <= all_.back(); };
        Step step = range.start.value_or(all_.front());
        if (*range.stride < 0) {
            fail(Fault::usage, "--step: steps come in ascending order, so the stride cannot be {}", *range.stride);
        }
        if (!inside(step)) {
            refuse("in " + to_text(range));
        }
        do {
            add_required(step);
        } while (!__builtin_add_overflow(step, *range.stride, &step) && inside(step));
    }

    const Dataset* dataset_;
    std::vector<Step> all_;
    std::optional<Step> first_;
    std::optional<Step> last_;
};

void choose_steps(const Dataset& dataset, const std::string& text, Selection& selection) {
    StepChooser chooser(dataset, selection.choices);
    for (const std::string_view item : split(text, ",")) {
        chooser.add(item);
    }
    selection.steps.assign(chooser.chosen.begin(), chooser.chosen.end());
    selection.single_step = text.find_first_of(",:") == std::string::npos;
    for (Choice& choice : selection.choices) {
        if (choice.variable.constant) {
            continue;
        }
        const std::vector<Step> own = choice.steps;
        std::erase_if(choice.steps, [&](Step step) { return !chooser.chosen.contains(step); });
        const auto absent =
            std::ranges::find_if(chooser.required, [&](Step step) { return !std::ranges::binary_search(own, step); });
        if (choice.named && (choice.steps.empty() || absent != chooser.required.end())) {
            throw Error(Fault::usage,
                        fmt::format("{}: '{}' has no step {}", dataset.name(), choice.variable.name,
                                    absent != chooser.required.end() ? std::to_string(*absent) : text),
                        own.empty() ? "" : "its steps are " + shortened(steps_text(own)));
        }
    }
}

void narrow_steps(const Dataset& dataset, const Request& request, Selection& selection) {
    if (!request.steps.empty() && !request.times.empty()) {
        fail(Fault::usage, "--step and --time both choose the steps: give one of them");
    }
    if (!request.steps.empty()) {
        choose_steps(dataset, request.steps, selection);
    } else if (!request.times.empty()) {
        choose_dates(dataset, request.times, selection);
    }
}

// Empty unless one file has a plain value at each step, under the step's own number.
Bytes series_of(const Dataset& dataset, const Choice& choice) {
    const Variable& variable = choice.variable;
    if (variable.axes > 0 || variable.local || variable.type.is_text() || choice.steps.size() < 2 ||
        dataset.join().sources().size() > 1 || dataset.join().options().concat ||
        !dataset.join().options().step_pattern.empty()) {
        return {};
    }
    const Holding holding = dataset.join().holdings(choice.number, choice.steps.front()).front();
    Series series = holding.source->series(holding.variable, choice.steps.front(), choice.steps.back());
    return series.steps == choice.steps ? std::move(series.values) : Bytes();
}

bool leaves_cells_out(const Dataset& dataset, const Choice& choice) {
    return choice.steps != dataset.steps_of(choice.number) || choice.finder ||
           std::ranges::any_of(choice.subscripts, [](const Subscript& one) {
               return one.start || one.stop || one.stride.value_or(1) != 1;
           });
}

}  // namespace

std::vector<std::size_t> matching(const Dataset& dataset, std::string_view name) {
    if (const std::optional<std::size_t> exact = dataset.find(name)) {
        return {*exact};
    }
    const std::string whole(bare_name(name));
    const std::string ending = "*/" + whole;
    std::vector<std::size_t> found;
    for (std::size_t variable = 0; variable < dataset.variables().size(); ++variable) {
        const std::string path(bare_name(dataset.variables()[variable].name));
        if (::fnmatch(whole.c_str(), path.c_str(), 0) == 0 ||
            (!name.starts_with('/') && ::fnmatch(ending.c_str(), path.c_str(), 0) == 0)) {
            found.push_back(variable);
        }
    }
    return found;
}

void set_fillers(const Dataset& dataset, std::vector<Choice>& choices) {
    std::map<std::size_t, std::string_view> values;
    std::optional<std::string_view> for_all;
    for (const std::string_view text : dataset.join().options().fills) {
        const std::size_t sign = text.rfind('=');
        if (sign == std::string_view::npos) {
            for_all = text;
            continue;
        }
        for (const std::size_t number : require(dataset, trim(text.substr(0, sign)))) {
            values[number] = text.substr(sign + 1);
        }
    }
    bool used = false;
    for (Choice& choice : choices) {
        const auto own = values.find(choice.number);
        if (own != values.end()) {
            choice.filler = parse_element(own->second, choice.variable.type);
            if (!choice.filler) {
                fail(Fault::usage, "--fill: '{}' is {}, which cannot hold '{}'", choice.variable.name,
                     choice.variable.type.name(), own->second);
            }
        } else if (for_all) {
            // A variable that cannot hold it may well have no holes.
            choice.filler = parse_element(*for_all, choice.variable.type);
        }
        used = used || choice.filler.has_value();
    }
    if (for_all && !used && !choices.empty()) {
        fail(Fault::usage, "--fill: no variable can hold '{}'", *for_all);
    }
}

bool names_any(const Dataset& dataset, std::string_view text) {
    return !matching(dataset, trim(text)).empty() || !matching(dataset, trim(text.substr(0, text.rfind('[')))).empty();
}

Selection select(const Dataset& dataset, const Request& request) {
    const auto chosen_steps = [&](std::size_t number) {
        Selection alone{.choices = {{.number = number, .variable = dataset.variables()[number]}},
                        .steps = dataset.steps()};
        alone.choices.front().steps = dataset.steps_of(number);
        narrow_steps(dataset, request, alone);
        return alone.choices.front().steps;
    };
    Selection selection{.choices = choose_variables(dataset, request, chosen_steps), .steps = dataset.steps()};
    set_fillers(dataset, selection.choices);
    for (Choice& choice : selection.choices) {
        dataset.join().require_one_meaning(choice.number);
        choice.only_real_values = request.only_real_values;
        choice.steps = dataset.steps_of(choice.number);
    }
    narrow_steps(dataset, request, selection);
    for (Choice& choice : selection.choices) {
        if (find_attribute(choice.variable.attributes, actual_range) != nullptr && leaves_cells_out(dataset, choice)) {
            remove_attribute(choice.variable, actual_range);
        }
        if (selection.choices.size() == 1) {
            choice.series = series_of(dataset, choice);
        }
        if (choice.series.empty() && dataset.join().options().overlap == Overlap::refuse &&
            is_scalar_that_differs(dataset, choice)) {
            choice.variable.local = true;
            dataset.context().note(
                fmt::format("'{}' differs between ranks, so it is local, with a value for each", choice.variable.name));
        }
    }
    RoundingRules rules(request);
    rules.apply(dataset, selection.choices);
    rules.require_all_used(dataset.name());
    return selection;
}

}  // namespace muster::array
