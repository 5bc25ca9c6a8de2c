#pragma once

// The attributes that say how far a variable's values may be from those that were computed. See muster-rounding(7).

#include <muster/array/codec/rounding.hpp>

#include <memory>

namespace muster::array {

/// CF 8.4: the attribute that names a variable which describes the algorithm, and the name that muster gives that.
constexpr std::string_view quantization_attribute = "quantization";
constexpr std::string_view quantization_variable = "muster_bitround";

/// A value x has become one within `absolute + relative * |x|` of it.
struct ErrorBound {
    double absolute = 0;
    double relative = 0;

    /// By muster's attributes, and by those of CF and the netCDF library.
    [[nodiscard]] static ErrorBound of(const Variable& variable);
    [[nodiscard]] bool covers(const ErrorBound& other) const {
        return absolute >= other.absolute && relative >= other.relative;
    }
};

/// Why its values cannot be rounded, as in "is int32". Empty if they can.
[[nodiscard]] std::string obstacle_to_rounding(const Variable& variable);

/// Adds the error of `precision` to what the variable records, and returns what is to be done to its values: null if
/// the precision takes nothing away. `filler` is one more value to reserve, or empty.
[[nodiscard]] std::shared_ptr<const Rounding> begin_rounding(Variable& variable, const Precision& precision,
                                                             bool is_for_native, ByteView filler = {});

/// The one to which it was rounded last, as far as its attributes tell.
[[nodiscard]] Lattice lattice_of(const Variable& variable);

/// Gives both definitions a bound that holds for the cells of either.
void share_error_bounds(Variable& a, Variable& b);

}  // namespace muster::array
