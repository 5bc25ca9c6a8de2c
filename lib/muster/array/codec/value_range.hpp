#pragma once

#include <muster/array/codec/vector_code.hpp>
#include <muster/array/element_type.hpp>
#include <muster/array/tile_summary.hpp>

namespace muster::array {

/// The least of `elements`, then the greatest, leaving out NaNs and `fill`. Empty if nothing is left, or if the type
/// has no order here: complex numbers, text, and another machine's long double. -0 counts as less than +0.
/// The range of several ranges, laid end to end, is that of all their elements.
[[nodiscard]] MUSTER_INTERNAL Bytes value_range(const ElementType& type, ByteView elements, ByteView fill,
                                                VectorCode code = best_vector_code());

struct ValueSummary {
    Bytes range;
    ValueCounts counts;
};

/// The range, and the counts. Those take no more time if they are all 0.
[[nodiscard]] MUSTER_INTERNAL ValueSummary value_summary(const ElementType& type, ByteView elements, ByteView fill,
                                                         VectorCode code = best_vector_code());

}  // namespace muster::array
