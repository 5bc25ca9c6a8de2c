#pragma once

// By CF 8.4, a variable whose bits were rounded names another, which has no data and describes the algorithm.

#include <muster/formats/array/gridded/mark_check.hpp>
#include <muster/formats/array/gridded/plan.hpp>

namespace muster::formats::gridded {

/// Adds it, if an array names it and nothing has its name.
void add_quantization_variable(Plan& plan);
/// Whether `array` says just what `add_quantization_variable` would say again, so that a reader need not hand it on.
[[nodiscard]] bool is_quantization_variable(const marks::MarkedArray& array, std::span<const marks::MarkedArray> all);

}  // namespace muster::formats::gridded
