#pragma once

#include <muster/array/reduce/reduction.hpp>

namespace muster::array {

struct Reduced {
    Dataset dataset;
    /// What an output is to get of it.
    Selection selection;
};

/// What `request` selects, reduced: a dataset whose cells are computed as they are read. Their bits depend neither on
/// how the inputs are cut, nor on the threads or the memory. The request's rounding is for the results.
/// Throws if the reduction does not fit the variables, and on missing cells or ranks as `copy` does.
[[nodiscard]] MUSTER_INTERNAL Reduced reduce(const Dataset& dataset, const Request& request,
                                             const Reduction& reduction);

}  // namespace muster::array
