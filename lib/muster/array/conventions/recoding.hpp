#pragma once

#include <muster/array/variable.hpp>

#include <functional>

namespace muster::array {

/// Another way to store a variable's values, with the same meaning.
struct Recoding {
    Variable variable;
    /// From stored elements to as many new ones. False if one cannot be had exactly.
    std::function<bool(ByteView, ByteSpan)> convert;
};

/// CF's attribute for a variable's least and greatest value.
constexpr std::string_view actual_range = "actual_range";

/// With the marks that describe it.
void remove_attribute(Variable& variable, std::string_view name);
/// Gives it this type and fill value, which may be empty, and drops the attributes that told how it was stored.
void store_plainly(Variable& variable, const ElementType& type, Bytes fill);

}  // namespace muster::array
