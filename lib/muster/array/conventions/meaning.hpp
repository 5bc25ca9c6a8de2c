#pragma once

#include <muster/array/model.hpp>

namespace muster::array {

/// A text attribute of a variable: the members of its enumeration, or the fields of its compound.
constexpr std::string_view type_attribute = "muster_type";

/// What makes equal stored values mean different things in two definitions of a variable.
struct OtherMeaning {
    /// As in "has another fill value than".
    std::string words;
    bool goes_by_unpacking = false;
    bool is_only_valid_range = false;
};

/// Its packing, its fill values, its type's members, its units, its calendar or its valid range. Nothing if all of them
/// agree. Unless `both_are_whole`, what one lacks does not count.
[[nodiscard]] std::optional<OtherMeaning> other_meaning(const Variable& a, const Variable& b, bool both_are_whole);

/// Whether both state units, and these are not the same by any spelling. Those of times have a calendar.
[[nodiscard]] bool have_other_units(const Variable& a, const Variable& b);
/// Its units, with its calendar if it states one.
[[nodiscard]] std::string units_text(const Variable& variable);

}  // namespace muster::array
