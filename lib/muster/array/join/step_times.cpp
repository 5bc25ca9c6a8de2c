#include <muster/array/join/step_times.hpp>

#include <muster/array/join/inspection.hpp>
#include <muster/array/join/join.hpp>

namespace muster::array {

StepTimes::StepTimes(const Join& join, std::size_t variable)
    : variable_(variable), units_(*TimeUnits::of(join.variables()[variable])) {
    const std::size_t size = join.variables()[variable].type.size;
    std::map<const Source*, Series> read;
    for (const Step step : join.steps_of(variable)) {
        const Holding holding = join.holdings(variable, step).front();
        const auto [entry, is_new] = read.try_emplace(holding.source);
        const Series& series = is_new ? entry->second = read_series(*holding.source, holding.variable) : entry->second;
        const auto found = std::ranges::lower_bound(series.steps, holding.step);
        if (found == series.steps.end() || *found != holding.step) {
            continue;
        }
        if (const auto instant =
                units_.instant_of(ByteView(series.values).subspan((found - series.steps.begin()) * size, size))) {
            times_.emplace_back(step, *instant);
        }
    }
}

std::optional<Instant> StepTimes::at(Step step) const {
    const auto found = std::ranges::lower_bound(times_, step, {}, &std::pair<Step, Instant>::first);
    return found != times_.end() && found->first == step ? std::optional(found->second) : std::nullopt;
}

std::string StepTimes::date_at(Step step) const {
    const std::optional<Instant> instant = units_.epoch().calendar ? at(step) : std::nullopt;
    return instant ? units_.text(*instant) : "";
}

}  // namespace muster::array
