#pragma once

#include <muster/container/reader.hpp>
#include <muster/container/spilled_entries.hpp>

namespace muster::array {

struct Salvage {
    /// An index of what is kept. Its variables and chunks may have other numbers than their frames.
    container::SpilledEntries entries;
    bool is_damaged = false;
};

/// Finds the steps and constants of a .mar file that are whole, and reports what is lost. With `keeps_parts`, the sound
/// tiles of the others are kept too. The index goes to `store`.
[[nodiscard]] Salvage salvage(const Context& context, const container::Reader& reader, bool keeps_parts,
                              std::shared_ptr<Store> store);

}  // namespace muster::array
