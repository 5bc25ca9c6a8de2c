#pragma once

#include <muster/array/source.hpp>

namespace muster::array {

/// A chunk of an output that is to be shuffled and deflated, as by HDF5's filters.
struct WantedChunk {
    Box cells;
    /// At an array's end, it is larger than `cells`.
    Coords shape;
    /// The element for the rest. Empty stands for zeros.
    ByteView padding;
};

/// A source that may store its cells in that form, so that they need not be compressed again.
class DeflatedSource : public Source {
public:
    /// One of the stored chunks, from which the others follow as a grid. Nothing if they have another form.
    [[nodiscard]] virtual std::optional<Box> deflated_grid(const ChunkAddress& address) const = 0;
    /// The stored bytes, if they have been found to inflate to just what is wanted, whose cells lie in the address's
    /// box. Damage gives nothing, and is left for `read` to report.
    [[nodiscard]] virtual std::optional<Bytes> deflated_chunk(const ChunkAddress& address,
                                                              const WantedChunk& wanted) const = 0;
};

}  // namespace muster::array
