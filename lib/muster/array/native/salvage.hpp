#pragma once

#include <muster/container/index_entries.hpp>
#include <muster/container/reader.hpp>

namespace muster::array {

struct Salvage {
    /// An index of what is kept. Its variables and chunks may have other numbers than their frames.
    container::IndexEntries entries;
    bool is_damaged = false;
};

/// Finds the steps and constants of a .mar file that are whole, and reports what is lost. With `keeps_parts`, the sound
/// tiles of the others are kept too.
[[nodiscard]] Salvage salvage(const Context& context, const container::Reader& reader, bool keeps_parts);

}  // namespace muster::array
