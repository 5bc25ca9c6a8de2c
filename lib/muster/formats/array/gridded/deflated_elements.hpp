#pragma once

#include <muster/array/join/deflated_source.hpp>
#include <muster/formats/array/gridded/inventory.hpp>

namespace muster::formats {

/// The elements behind an `array::DeflatedSource`. Whatever wraps them to change or check their values hides this.
class DeflatedElements : public Elements {
public:
    /// Of the stored chunks. Empty if they have another form.
    [[nodiscard]] virtual array::Coords deflated_shape() const = 0;
    /// As the source's, in the file's own coordinates.
    [[nodiscard]] virtual std::optional<Bytes> deflated_chunk(const array::WantedChunk& wanted) const = 0;
};

}  // namespace muster::formats
