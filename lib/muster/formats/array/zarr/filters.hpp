#pragma once

// The filters of numcodecs that store numbers as other numbers: delta, fixedscaleoffset, astype and quantize.

#include <muster/array/model.hpp>

namespace muster::formats::zarr {

struct NumberFilter {
    /// Both pass `can_filter`.
    array::StoredType encoded;
    array::StoredType decoded;
    /// Each number is stored as its difference from the one before.
    bool is_delta = false;
    /// A number is stored as (x - offset) * scale.
    bool is_scaled = false;
    double scale = 1;
    double offset = 0;
};

[[nodiscard]] bool can_filter(const array::ElementType& type);
/// Rounds as NumPy does. Throws `Malformed` if the result would have over `most` bytes.
[[nodiscard]] Bytes undo(const NumberFilter& filter, Bytes bytes, std::size_t most);

}  // namespace muster::formats::zarr
