#pragma once

// Where the steps have dates, all variables lie on one axis of time, and have fill values at the steps that they lack.

#include <muster/array/select/joined_field.hpp>

#include <map>

namespace muster::formats::gridded {

class TimeAxes {
public:
    /// Both must outlive it.
    TimeAxes(const array::Dataset& dataset, const array::Selection& selection);

    struct Padding {
        /// Ascending, with the choice's own.
        std::vector<array::Step> steps;
        /// Its own fill value, or one that none of its cells has. Empty stands for empty text.
        Bytes fill;
    };
    /// Nothing if the choice has all steps, if they have no dates, or if no value can mark its missing ones. May read
    /// all of an integer variable.
    [[nodiscard]] std::optional<Padding> padding_for(const array::Choice& choice) const;

private:
    const array::Dataset* dataset_;
    /// By the number of a time coordinate: the steps of all the choices that it describes.
    std::map<std::size_t, std::vector<array::Step>> steps_;
};

}  // namespace muster::formats::gridded
