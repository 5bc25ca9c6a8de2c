#pragma once

#include <muster/trace/native/file.hpp>

namespace muster::trace::native {

struct Salvage {
    Catalogue catalogue;
    /// For the states that were open where events are lost, so that no later leave closes them by mistake. They are in
    /// the catalogue's summary, and in no block.
    Slice leaves;
};

/// Gives `file` an index of its sound blocks, and reports what is lost.
[[nodiscard]] Salvage salvage(const Context& context, File& file);

}  // namespace muster::trace::native
