#pragma once

#include <muster/base.hpp>

#include <cstdint>

namespace muster {

/// A number that no other process or run will draw.
[[nodiscard]] MUSTER_INTERNAL std::uint64_t random_id();

}  // namespace muster
