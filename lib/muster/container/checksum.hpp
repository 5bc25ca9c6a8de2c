#pragma once

#include <muster/base.hpp>

namespace muster::container {

/// XXH3, 64 bits, seed 0.
[[nodiscard]] MUSTER_INTERNAL std::uint64_t checksum(ByteView bytes);

}  // namespace muster::container
