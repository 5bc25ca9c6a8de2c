#pragma once

#include <muster/array/variable.hpp>

namespace muster::array {

/// The values to which floats are rounded. At most one member is not 0.
struct Lattice {
    /// The multiples of this.
    double quantum = 0;
    /// The floats that need only so many bits of their mantissa.
    int keepbits = 0;
};

/// The explicit bits in the mantissa of float32 and float64. 0 for all other types, which are never rounded.
[[nodiscard]] inline int mantissa_bits(const ElementType& type) {
    if (type == type_of<float>()) {
        return std::numeric_limits<float>::digits - 1;
    }
    return type == type_of<double>() ? std::numeric_limits<double>::digits - 1 : 0;
}

template <class Real>
using BitsOf = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;

/// Added to a double below 2^51, it leaves the nearest integer in the low bits of the sum. Unlike `rint`, that is
/// vector code on every processor.
constexpr double integer_shift = 0x1.8p52;

}  // namespace muster::array
