#pragma once

// From stored values to what they mean, by CF sections 2.5.1 and 8.1.

#include <muster/array/conventions/recoding.hpp>

namespace muster::array {

/// The form that all of a variable's definitions take when they are unpacked.
struct UnpackedForm {
    ElementType type;
    Bytes fill;
};

/// Nothing if their stored values are what they mean already, and mean the same in all.
[[nodiscard]] std::optional<UnpackedForm> unpacked_form(std::span<const Variable* const> definitions);

/// Applies `_Unsigned`, `scale_factor` and `add_offset`. Values that are missing, or outside the valid range, become
/// the form's fill value.
[[nodiscard]] Recoding unpacking(const Variable& stored, const UnpackedForm& form);

}  // namespace muster::array
