#pragma once

#include <muster/array/source.hpp>

namespace muster::array {

/// A source that computes its cells from those of others. So the size of a box does not tell how long it takes to read.
class DerivedSource : public Source {
public:
    /// About how many bytes it reads for each byte that it gives.
    [[nodiscard]] virtual double effort(const ChunkAddress& address) const = 0;
};

}  // namespace muster::array
