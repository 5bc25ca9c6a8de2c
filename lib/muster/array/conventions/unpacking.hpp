#pragma once

// From stored values to what they mean, by CF sections 2.5.1 and 8.1.

#include <muster/array/conventions/recoding.hpp>
#include <muster/array/numbers.hpp>

#include <array>
#include <cmath>

namespace muster::array {

/// What `valid_min`, `valid_max` and `valid_range` allow of the stored values, and of the unpacked ones.
struct ValidRange {
    std::array<double, 2> stored{-HUGE_VAL, HUGE_VAL};
    std::array<double, 2> unpacked = stored;

    [[nodiscard]] bool is_stated() const { return *this != ValidRange(); }
    /// Of a stored value. False for NaN.
    [[nodiscard]] bool has(double number, const Packing& packing) const;
    bool operator==(const ValidRange&) const = default;
};

[[nodiscard]] ValidRange valid_range_of(const Variable& variable);

/// The form that all of a variable's definitions take when they are unpacked.
struct UnpackedForm {
    ElementType type;
    Bytes fill;
    /// The valid range counts only for what is stored as integers.
    bool keeps_invalid_floats = false;
};

/// Nothing if their stored values are what they mean already, and mean the same in all.
[[nodiscard]] std::optional<UnpackedForm> unpacked_form(std::span<const Variable* const> definitions);

/// Applies `_Unsigned`, `scale_factor` and `add_offset`. Values that are missing, or outside the valid range, become
/// the form's fill value.
[[nodiscard]] Recoding unpacking(const Variable& stored, const UnpackedForm& form);

}  // namespace muster::array
