#pragma once

#include <muster/array/select/selection.hpp>
#include <muster/plot/canvas.hpp>

namespace muster::plot {

struct ValueRange {
    double low = 0;
    double high = 0;
};

struct FieldOptions {
    /// Outline the writers' chunks, and show the holes.
    bool shows_chunks = false;
    /// The ends of the colour bar, or of a line's axis. By default, the least and the greatest value.
    std::optional<ValueRange> range;
};

/// A line if the request has cells along one axis or along the steps, and a heat map if along two.
[[nodiscard]] MUSTER_INTERNAL Figure field(const array::Dataset& dataset, const array::Request& request,
                                           const FieldOptions& options, const Canvas& canvas);

}  // namespace muster::plot
