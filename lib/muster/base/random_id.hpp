#pragma once

#include <muster/base/export.hpp>

#include <cstdint>

namespace muster {

/// A number that no other process or run will draw.
[[nodiscard]] MUSTER_API std::uint64_t random_id();

}  // namespace muster
