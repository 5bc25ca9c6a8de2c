#pragma once

#include "columns.hpp"

namespace muster::python {

/// Rows that can be made again and again.
struct Table {
    std::vector<Field> fields;
    /// Passes on batches that are not empty.
    std::function<void(const std::function<void(Batch)>&)> produce;
};

/// The library pushes rows, and Arrow pulls them. So a thread makes them, a batch ahead, from the first one asked for.
[[nodiscard]] ArrowArrayStream stream_of(Table table);

}  // namespace muster::python
