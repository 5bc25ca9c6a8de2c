#pragma once

// What one set of arrays has, and another lacks.

#include <muster/array/select/selection.hpp>

namespace muster::operations {

/// In words, each type, axis name, fill value and attribute of `from` that `to` does not have as it is.
[[nodiscard]] std::vector<std::string> lacking_details(const array::Variable& from, const array::Variable& to);
/// The same for the attributes of two files.
[[nodiscard]] std::vector<std::string> lacking_details(const array::Dataset& from, const array::Dataset& to);

/// In words, the first thing that `earlier` holds and `later` lacks. Empty if there is none.
[[nodiscard]] std::string lacking_from(const array::Dataset& earlier, const array::Dataset& later);

}  // namespace muster::operations
