#pragma once

// The one place where values lose precision. What a cell becomes depends on its value alone, so the result is the same
// for any tiling and any number of threads or processes, and all coding after it is lossless.

#include <muster/array/codec/lattice.hpp>
#include <muster/array/codec/vector_code.hpp>
#include <muster/array/view.hpp>

#include <array>
#include <cmath>

namespace muster::array {

/// What a user asks of a variable. At most one member is not 0.
struct Precision {
    double tolerance = 0;
    int keepbits = 0;
};

/// The widest lattice whose points are within the precision of any value. The native format can code any quantum.
/// Others see only the bits, and get a power of two, which leaves zeros at the end of the mantissa.
[[nodiscard]] Lattice lattice_for(const Precision& precision, bool is_for_native);

/// Moves float32 or float64 values to the nearest point of a lattice. A value stays as it is if that point, as its type
/// has it, is too far away or is not finite. So do NaN and infinities. Safe on several threads at once.
class MUSTER_INTERNAL Rounding {
public:
    struct Rules {
        ElementType type;
        Precision precision;
        Lattice lattice;
        /// Elements that stay as they are, and that no other value becomes.
        std::vector<Bytes> reserved;
        /// Values outside it stay as they are, and those inside stay inside.
        std::array<double, 2> valid_range{-HUGE_VAL, HUGE_VAL};
    };
    explicit Rounding(Rules rules) : rules_(std::move(rules)) {}

    void apply(ByteSpan elements, VectorCode code = best_vector_code()) const;
    void apply(const View& cells) const;

    /// Whether each of `rounded` is what the rules allow for that of `exact`. It shares no arithmetic with `apply`.
    [[nodiscard]] bool holds_for(ByteView exact, ByteView rounded) const;

private:
    Rules rules_;
};

}  // namespace muster::array
