#pragma once

#include <cstdint>

namespace muster {

/// A number that no other process or run will draw.
[[nodiscard]] std::uint64_t random_id();

}  // namespace muster
