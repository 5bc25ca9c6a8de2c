#pragma once

#include <muster/base/buffer.hpp>

namespace muster::container {

/// XXH3, 64 bits, seed 0.
[[nodiscard]] std::uint64_t checksum(ByteView bytes);

}  // namespace muster::container
