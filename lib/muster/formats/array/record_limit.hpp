#pragma once

// Each step of each variable takes memory and time, even in a format that need not store its cells.

#include <algorithm>
#include <cstdint>

namespace muster::formats {

/// Of one variable.
constexpr std::int64_t max_records = std::int64_t{1} << 26U;
/// Of all the variables of a file, however small it is.
constexpr std::int64_t free_records = std::int64_t{1} << 18U;

/// Of all the variables of a file of this size.
constexpr std::int64_t most_records_in(std::uint64_t bytes) {
    return free_records + 64 * static_cast<std::int64_t>(std::min(bytes, std::uint64_t{1} << 50U));
}

}  // namespace muster::formats
