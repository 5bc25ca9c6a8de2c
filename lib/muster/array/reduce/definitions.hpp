#pragma once

// The types and attributes of a reduction's variables.

#include <muster/array/reduce/outcome.hpp>

namespace muster::array {

/// Replaces the attribute, or removes it if `text` is empty.
void set_text_attribute(Variable& variable, const std::string& name, const std::string& text);

/// Gives it this type and fill value, and drops what held only for the values that it had.
void define_anew(Variable& variable, const ElementType& type, Bytes fill);

/// Settles the type, the fill value and the units of a reduced variable. `may_lack_cells` says whether cells of the
/// input can lack a value for another reason than a fill value.
void define_reduced(const Dataset& dataset, const Reduction& reduction, bool may_lack_cells, Outcome& outcome);

/// Adds what has been done to CF's attribute "cell_methods".
void add_cell_method(const Dataset& dataset, const Reduction& reduction, Outcome& outcome);

}  // namespace muster::array
