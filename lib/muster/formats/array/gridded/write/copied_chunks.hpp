#pragma once

// Compressing is most of the work of a join. So where the inputs' deflated chunks can be the output's, they are copied.

#include <muster/array/copy/output_field.hpp>
#include <muster/formats/array/gridded/plan.hpp>

namespace muster::formats::gridded {

/// Gives an array the chunk shape of its inputs if most of its chunks can then be copied. Says so for each array.
[[nodiscard]] std::vector<bool> adopt_input_chunks(const array::Delivery& delivery, Plan& plan);

/// The stored bytes of the chunk that is `box` of a field of such an array. Nothing if it has to be encoded.
[[nodiscard]] std::optional<Bytes> copy_chunk(const array::Assembly& assembly, const array::Box& box,
                                              const Array& array, ByteView padding);

}  // namespace muster::formats::gridded
