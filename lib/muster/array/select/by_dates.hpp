#pragma once

#include <muster/array/dataset.hpp>

namespace muster::array {

/// Keeps the steps whose times lie in the periods of `text`, as `--time` takes it. Throws if a period has none.
void choose_dates(const Dataset& dataset, std::string_view text, Selection& selection);

}  // namespace muster::array
