#pragma once

#include <muster/array/conventions/time_units.hpp>

namespace muster::array {

class Join;

/// When a dataset's steps were, by one of its variables.
class MUSTER_INTERNAL StepTimes {
public:
    /// Reads that variable, which is a scalar with units of time.
    StepTimes(const Join& join, std::size_t variable);

    [[nodiscard]] std::size_t variable() const { return variable_; }
    [[nodiscard]] const TimeUnits& units() const { return units_; }
    /// Nothing if the step has no time.
    [[nodiscard]] std::optional<Instant> at(Step step) const;
    /// Empty if the step has no time, or the times are no dates.
    [[nodiscard]] std::string date_at(Step step) const;

private:
    std::size_t variable_;
    TimeUnits units_;
    /// Ascending by step.
    std::vector<std::pair<Step, Instant>> times_;
};

}  // namespace muster::array
