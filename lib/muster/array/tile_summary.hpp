#pragma once

#include <muster/base.hpp>

#include <optional>

namespace muster::array {

/// A cell that has the bits of the fill value is missing, and nothing else. A complex number is a NaN, or infinite,
/// if either part is.
struct ValueCounts {
    std::int64_t nans = 0;
    std::int64_t infinities = 0;
    std::int64_t missing = 0;

    ValueCounts& operator+=(const ValueCounts& other) {
        nans += other.nans;
        infinities += other.infinities;
        missing += other.missing;
        return *this;
    }
    bool operator==(const ValueCounts&) const = default;
};

/// What a native file's index says of a tile.
struct TileSummary {
    /// The zstd level that was asked for.
    int level = 0;
    /// As `value_range` gives it.
    ByteView range;
    /// Version 1 of the format has none.
    std::optional<ValueCounts> counts;

    /// Whether its body can go as it is into a new file of this level.
    [[nodiscard]] bool can_be_copied(int new_level) const { return level == new_level && counts; }
};

}  // namespace muster::array
