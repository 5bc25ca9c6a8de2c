#include <muster/array/reduce/step_groups.hpp>

#include <muster/array/conventions/meaning.hpp>
#include <muster/array/conventions/recoding.hpp>
#include <muster/array/reduce/plain_values.hpp>
#include <muster/array/select/companions.hpp>
#include <muster/array/select/coordinates.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>

namespace muster::array {
namespace {

struct Moment {
    Step step = no_step;
    /// Its bounds, or twice its time.
    std::optional<Period> extent;
    /// What it is grouped by.
    Instant middle = 0;
    Instant length = 0;
};

Instant middle_of(const Period& period) { return period.begin + (period.end - period.begin) / 2; }

// Climatological bounds run from a date in the first year to one in the last. This is what they take of each year.
Instant length_within_a_year(const Period& bounds, Calendar calendar) {
    const Date first = date_of(calendar, day_of(bounds.begin));
    const Date last = date_of(calendar, day_of(bounds.end));
    const Instant into_month = bounds.end - start_of_month(calendar, last) * one_day;
    const Instant end = start_of_month(calendar, first, last.month - first.month) * one_day + into_month;
    return (end > bounds.begin
                ? end
                : start_of_month(calendar, first, last.month - first.month + 12) * one_day + into_month) -
           bounds.begin;
}

class BoundsReader {
public:
    BoundsReader(const Dataset& dataset, std::size_t bounds, const Variable& time)
        : dataset_(&dataset),
          choice_{.number = bounds, .variable = dataset.variables()[bounds], .steps = dataset.steps_of(bounds)},
          cache_(dataset.context()) {
        dataset.join().require_one_meaning(bounds);
        // CF wants them in their coordinate's units, and some files say otherwise.
        Variable described = time;
        if (const std::string units(text_attribute(choice_.variable.attributes, "units")); is_time_units(units)) {
            remove_attribute(described, "units");
            described.attributes.push_back(Attribute::text("units", units));
        }
        units_ = TimeUnits::of(choice_.variable, described);
    }

    [[nodiscard]] std::optional<Period> at(Step step) {
        if (!units_ || choice_.variable.local || !std::ranges::binary_search(choice_.steps, step)) {
            return std::nullopt;
        }
        const Assembly assembly = plan_field(*dataset_, choice_, step);
        const Box& window = assembly.region().window();
        if (volume(window.shape) != 2 || !assembly.partition().holes().empty()) {
            return std::nullopt;
        }
        const std::size_t size = assembly.type().size;
        assembly.read(View::in(elements_, size, window), cache_);
        const std::optional<Instant> first = units_->instant_of(ByteView(elements_).first(size));
        const std::optional<Instant> second = units_->instant_of(ByteView(elements_).last(size));
        return first && second ? std::optional(Period{std::min(*first, *second), std::max(*first, *second)})
                               : std::nullopt;
    }

private:
    const Dataset* dataset_;
    Choice choice_;
    std::optional<TimeUnits> units_;
    TileCache cache_;
    Bytes elements_;
};

// WRF writes each step's date as a text, such as 2020-01-31_18:00:00.
class TextDates {
public:
    TextDates(const Dataset& dataset, std::size_t number)
        : dataset_(&dataset),
          choice_{.number = number, .variable = dataset.variables()[number], .steps = dataset.steps_of(number)},
          cache_(dataset.context()) {}

    [[nodiscard]] static std::optional<std::size_t> find(const Dataset& dataset, std::size_t described) {
        const std::optional<std::size_t> found = find_near(dataset, dataset.variables()[described].name, "Times");
        const Variable* own = found ? &dataset.variables()[*found] : nullptr;
        return own != nullptr && own->type.is_text() && !own->constant && !own->local ? found : std::nullopt;
    }

    [[nodiscard]] std::optional<Instant> at(Step step) {
        constexpr std::int64_t longest = 64;
        if (!std::ranges::binary_search(choice_.steps, step)) {
            return std::nullopt;
        }
        const Assembly assembly = plan_field(*dataset_, choice_, step);
        const Box& window = assembly.region().window();
        if (window.empty() || volume(window.shape) > longest || !assembly.partition().holes().empty()) {
            return std::nullopt;
        }
        Bytes characters;
        assembly.read(View::in(characters, assembly.type().size, window), cache_);
        std::string text(characters.begin(), std::ranges::find(characters, 0));
        std::ranges::replace(text, '_', 'T');
        const std::optional<Period> period = parse_date(trim(text), text_calendar);
        return period ? std::optional(period->begin) : std::nullopt;
    }

private:
    const Dataset* dataset_;
    Choice choice_;
    TileCache cache_;
};

class StepGrouper {
public:
    StepGrouper(const Dataset& dataset, std::size_t variable, const Reduction& reduction)
        : dataset_(&dataset),
          variable_(variable),
          grouping_(reduction.grouping),
          weighs_(!reduction.equal_steps && (reduction.method == Method::mean || reduction.method == Method::std)),
          all_{.time = dataset.join().time_variable_of(variable)} {
        if (all_.time) {
            dataset.join().require_one_meaning(*all_.time);
            times_ = dataset.join().times_of(variable);
            calendar_ = times_->units().epoch().calendar;
            find_bounds(dataset.variables()[*all_.time]);
        }
        if (grouping_ != Grouping::all && !calendar_) {
            find_text_dates();
        }
        if (grouping_ != Grouping::all && !calendar_) {
            const Variable* time = all_.time ? &dataset.variables()[*all_.time] : nullptr;
            fail(Fault::usage, "{}: --by needs dates, and the steps of '{}' have none{}", dataset.name(),
                 dataset.variables()[variable].name,
                 time != nullptr ? fmt::format(": '{}' counts '{}'", time->name, units_text(*time)) : "");
        }
    }

    StepGroups run(const std::vector<Step>& steps) {
        std::map<std::int64_t, std::vector<Moment>> by_period;
        for (const Step step : steps) {
            const Moment moment = moment_of(step);
            by_period[period_of(moment.middle)].push_back(moment);
        }
        const bool is_cyclic = grouping_ == Grouping::month_of_year || grouping_ == Grouping::season_of_year;
        if (is_cyclic) {
            join_years(by_period);
        } else {
            for (const auto& [period, moments] : by_period) {
                add_group(moments);
            }
        }
        all_.is_climatology = all_.is_climatology || is_cyclic;
        return std::move(all_);
    }

private:
    void find_bounds(const Variable& time) {
        all_.bounds = bounds_of(*dataset_, *all_.time);
        if (all_.bounds) {
            all_.is_climatology = calendar_ && !text_attribute(time.attributes, "climatology").empty();
            bounds_.emplace(*dataset_, *all_.bounds, time);
        } else if (const std::string_view name = text_attribute(time.attributes, "bounds"); weighs_ && !name.empty()) {
            dataset_->context().note(
                fmt::format("the bounds '{}' of '{}' are not there, so all steps weigh alike", name, time.name));
        }
    }

    void find_text_dates() {
        if (const std::optional<std::size_t> found = TextDates::find(*dataset_, variable_)) {
            all_ = {.text_dates = found};
            text_dates_.emplace(*dataset_, *found);
            calendar_ = text_calendar;
            bounds_.reset();
        }
    }

    [[nodiscard]] std::optional<Instant> time_of(Step step) {
        if (text_dates_) {
            return text_dates_->at(step);
        }
        if (times_ == nullptr) {
            return std::nullopt;
        }
        return times_->at(step);
    }

    Moment moment_of(Step step) {
        if (const std::optional<Period> bounds = bounds_ ? bounds_->at(step) : std::nullopt) {
            return all_.is_climatology ? Moment{step, bounds, time_of(step).value_or(bounds->begin),
                                                length_within_a_year(*bounds, *calendar_)}
                                       : Moment{step, bounds, middle_of(*bounds), bounds->end - bounds->begin};
        }
        if (bounds_ && weighs_) {
            throw Error(Fault::conflict,
                        fmt::format("{}: {} does not hold two times, so that step has no weight", dataset_->name(),
                                    describe(dataset_->variables()[*all_.bounds], step)),
                        "--equal-steps lets all steps weigh alike");
        }
        const std::optional<Instant> time = time_of(step);
        if (!time && grouping_ != Grouping::all) {
            throw Error(Fault::conflict,
                        fmt::format("{}: {} has no time for --by to go by", dataset_->name(),
                                    describe(dataset_->variables()[variable_], step)),
                        "--step can leave it out");
        }
        return time ? Moment{step, Period{*time, *time}, *time} : Moment{step};
    }

    // The number of the day on which its period begins. A winter begins in December.
    [[nodiscard]] std::int64_t period_of(Instant instant) const {
        if (grouping_ == Grouping::all || grouping_ == Grouping::day) {
            return grouping_ == Grouping::all ? 0 : day_of(instant);
        }
        const Date date = date_of(*calendar_, day_of(instant));
        if (grouping_ == Grouping::year) {
            return start_of_month(*calendar_, date, 1 - date.month);
        }
        const bool is_month = grouping_ == Grouping::month || grouping_ == Grouping::month_of_year;
        return start_of_month(*calendar_, date, is_month ? 0 : -(date.month % 3));
    }

    // The groups follow the calendar, and CF wants their times to rise. So all get their times in one year: the first
    // by which each has begun.
    void join_years(const std::map<std::int64_t, std::vector<Moment>>& by_period) {
        const bool are_seasons = grouping_ == Grouping::season_of_year;
        std::map<std::int64_t, std::vector<Moment>> by_month;
        Date latest;
        for (const auto& [day, moments] : by_period) {
            // Of a season, the middle month.
            const Date date =
                date_of(*calendar_, start_of_month(*calendar_, date_of(*calendar_, day), are_seasons ? 1 : 0));
            std::vector<Moment>& all = by_month[date.month];
            latest = all.empty() ? date : latest;
            all.insert(all.end(), moments.begin(), moments.end());
            all_.pools_within_years = all_.pools_within_years || moments.size() > 1;
        }
        for (auto& [month, moments] : by_month) {
            std::ranges::sort(moments, {}, &Moment::step);
            add_group(moments);
            all_.groups.back().time =
                middle_of({start_of_month(*calendar_, latest, month - latest.month) * one_day,
                           start_of_month(*calendar_, latest, month - latest.month + 1) * one_day});
        }
    }

    void add_group(const std::vector<Moment>& moments) {
        const bool are_uneven =
            weighs_ && std::ranges::adjacent_find(moments, std::not_equal_to(), &Moment::length) != moments.end();
        StepGroup& group = all_.groups.emplace_back();
        for (const Moment& moment : moments) {
            const double days =
                static_cast<double>(static_cast<long double>(moment.length) / static_cast<long double>(one_day));
            if (!are_uneven || moment.length > 0) {
                group.members.push_back({.step = moment.step, .weight = are_uneven ? days : 1});
            }
            if (moment.extent) {
                const Period before = group.extent.value_or(*moment.extent);
                group.extent = {std::min(before.begin, moment.extent->begin), std::max(before.end, moment.extent->end)};
            }
        }
        // The middle of a climatology's bounds may lie in any season.
        group.time = all_.is_climatology ? middle_of({moments.front().middle, moments.back().middle})
                                         : middle_of(group.extent.value_or(Period()));
    }

    const Dataset* dataset_;
    std::size_t variable_;
    Grouping grouping_;
    bool weighs_;
    StepGroups all_;
    const StepTimes* times_ = nullptr;
    std::optional<Calendar> calendar_;
    std::optional<BoundsReader> bounds_;
    std::optional<TextDates> text_dates_;
};

}  // namespace

std::optional<std::size_t> bounds_of(const Dataset& dataset, std::size_t coordinate) {
    const Variable& variable = dataset.variables()[coordinate];
    std::string_view name = trim(text_attribute(variable.attributes, "climatology"));
    name = name.empty() ? trim(text_attribute(variable.attributes, "bounds")) : name;
    return name.empty() ? unnamed_bounds_of(dataset, coordinate) : find_near(dataset, variable.name, name);
}

StepGroups group_steps(const Dataset& dataset, std::size_t variable, const std::vector<Step>& steps,
                       const Reduction& reduction) {
    return StepGrouper(dataset, variable, reduction).run(steps);
}

}  // namespace muster::array
