#include <muster/array/select/by_dates.hpp>

#include <muster/array/conventions/meaning.hpp>
#include <muster/array/join/join.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>

namespace muster::array {
namespace {

const StepTimes& dates_of(const Dataset& dataset, const Choice& choice) {
    const std::optional<std::size_t> time = dataset.join().time_variable_of(choice.number);
    if (time) {
        dataset.join().require_one_meaning(*time);
    }
    const StepTimes* times = dataset.join().times_of(choice.number);
    if (times == nullptr || !times->units().epoch().calendar) {
        throw Error(Fault::usage,
                    fmt::format("{}: the steps of '{}' have no dates{}", dataset.name(), choice.variable.name,
                                time ? fmt::format(": '{}' counts '{}'", dataset.variables()[*time].name,
                                                   units_text(dataset.variables()[*time]))
                                     : ""),
                    "--step chooses them by number");
    }
    return *times;
}

std::string extent_of(const StepTimes& times, const std::vector<Step>& steps) {
    std::set<Instant> all;
    for (const Step step : steps) {
        if (const std::optional<Instant> instant = times.at(step)) {
            all.insert(*instant);
        }
    }
    return all.empty() ? ""
                       : fmt::format("the times run from {} to {}", times.units().text(*all.begin()),
                                     times.units().text(*all.rbegin()));
}

}  // namespace

void choose_dates(const Dataset& dataset, std::string_view text, Selection& selection) {
    const std::vector<std::string_view> items = split(text, ",");
    std::vector<bool> is_used(items.size());
    std::set<Step> chosen;
    const StepTimes* times = nullptr;
    for (Choice& choice : selection.choices) {
        if (choice.variable.constant) {
            continue;
        }
        times = &dates_of(dataset, choice);
        const std::vector<Period> periods = parse_periods(text, *times->units().epoch().calendar, "--time");
        std::vector<Step> kept;
        for (const Step step : choice.steps) {
            const std::optional<Instant> instant = times->at(step);
            for (std::size_t i = 0; instant && i < periods.size(); ++i) {
                if (*instant >= periods[i].begin && *instant < periods[i].end) {
                    is_used[i] = true;
                    kept.resize(kept.size() + (kept.empty() || kept.back() != step ? 1 : 0), step);
                }
            }
        }
        if (kept.empty() && choice.named) {
            throw Error(Fault::usage,
                        fmt::format("{}: '{}' has no step in {}", dataset.name(), choice.variable.name, trim(text)),
                        extent_of(*times, choice.steps));
        }
        chosen.insert(kept.begin(), kept.end());
        choice.steps = std::move(kept);
    }
    if (times == nullptr && selection.steps.empty()) {
        fail(Fault::usage, "{}: there are no steps for --time to choose from", dataset.name());
    }
    if (const auto unused = std::find(is_used.begin(), is_used.end(), false);
        times != nullptr && unused != is_used.end()) {
        throw Error(Fault::usage,
                    fmt::format("{}: there is no step in {}", dataset.name(), trim(items[unused - is_used.begin()])),
                    extent_of(*times, selection.steps));
    }
    selection.steps.assign(chosen.begin(), chosen.end());
}

}  // namespace muster::array
