#pragma once

#include <muster/array/select/selection.hpp>
#include <muster/base/table/text_table.hpp>

namespace muster::array {

struct Moments {
    std::int64_t count = 0;
    long double mean = 0;
    /// Of the distances from the mean.
    long double sum_of_squares = 0;

    void include(const Moments& other);
};

/// Of one choice, over one step or all. Fill values, NaNs and holes are in no other figure.
struct Statistics {
    const Choice* choice = nullptr;
    /// `no_step` if there are several.
    Step step = no_step;
    /// Of that step, if it has one.
    std::string date;
    Moments values;
    /// As `value_range` gives it.
    ElementType range_type;
    Bytes range;
    std::int64_t fills = 0;
    std::int64_t nans = 0;
    std::int64_t holes = 0;
};

/// A complex number counts by its magnitude.
[[nodiscard]] MUSTER_INTERNAL std::vector<Statistics> measure(const Dataset& dataset, const Selection& selection,
                                                              bool each_step);

MUSTER_INTERNAL void print_statistics(std::span<const Statistics> statistics, OutputFile& output,
                                      const TableOptions& options);
MUSTER_INTERNAL void print_statistics_json(std::span<const Statistics> statistics, OutputFile& output);

}  // namespace muster::array
