#pragma once

#include <muster/array/conventions/dates.hpp>
#include <muster/array/reduce/reduction.hpp>

namespace muster::array {

/// That of dates which are texts.
constexpr Calendar text_calendar = Calendar::proleptic_gregorian;

struct WeightedStep {
    Step step = no_step;
    double weight = 1;
};

/// The steps that become one step of the output.
struct StepGroup {
    /// Ascending.
    std::vector<WeightedStep> members;
    /// From the first bound or time to the last. Nothing if the steps have no times.
    std::optional<Period> extent;
    /// What stands for all of that.
    Instant time = 0;
};

struct StepGroups {
    /// In the order of the output's steps, which count from 0.
    std::vector<StepGroup> groups;
    /// The extents are those of a climatology: they span years, of which only a part is meant.
    bool is_climatology = false;
    /// A group has more than one step in some year.
    bool pools_within_years = false;
    /// The variables of the dataset that told the times.
    std::optional<std::size_t> time;
    std::optional<std::size_t> bounds;
    /// WRF's `Times`, if that told them. `time` is then empty.
    std::optional<std::size_t> text_dates;
};

/// The variable that a coordinate's attribute "bounds" or "climatology" names; or else `unnamed_bounds_of` it.
[[nodiscard]] std::optional<std::size_t> bounds_of(const Dataset& dataset, std::size_t coordinate);

/// Groups `steps`, which ascend, by the times of `variable`. A step belongs where the middle of its bounds lies, and
/// weighs by their distance. Throws if the grouping needs dates that they lack.
[[nodiscard]] StepGroups group_steps(const Dataset& dataset, std::size_t variable, const std::vector<Step>& steps,
                                     const Reduction& reduction);

}  // namespace muster::array
