#pragma once

#include <muster/trace/journal/snapshot.hpp>
#include <muster/trace/native/file.hpp>

namespace muster::trace::native {

struct Salvage {
    Catalogue catalogue;
    /// For the states that were open where events are lost, so that no later leave closes them by mistake. They are in
    /// the catalogue's summary, and in no block.
    Slice leaves;
    /// What only the journal has. It is in the summary too.
    Slice rest;
};

/// Gives `file` an index of its sound blocks, and reports what is lost. `journal` continues it, if it is not null.
[[nodiscard]] Salvage salvage(const Context& context, File& file, const journal::Snapshot* journal = nullptr);

}  // namespace muster::trace::native
