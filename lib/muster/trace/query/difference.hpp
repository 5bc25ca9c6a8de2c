#pragma once

#include <muster/trace/merge/parts.hpp>

#include <string>
#include <vector>

namespace muster::trace {

/// The first event row in which two traces differ.
struct Difference {
    struct Cell {
        std::string_view column;
        /// As `cat` prints them. Unset for a trace that has ended.
        std::optional<std::string> first;
        std::optional<std::string> second;
    };

    /// From 1.
    std::uint64_t row = 0;
    std::vector<Cell> cells;
};

/// Compares the usual columns of the event rows, so formats, ids and the types of equal numbers do not count.
[[nodiscard]] MUSTER_INTERNAL std::optional<Difference> first_difference(const Trace& first, const Trace& second);

}  // namespace muster::trace
