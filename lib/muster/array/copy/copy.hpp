#pragma once

// Merging and extracting: the same thing, with more or less selected.

#include <muster/array/sink.hpp>

namespace muster::array {

/// How the output is cut into chunks, where its format has any.
struct Layout {
    /// `as_given` is `keep` in the order of the sources, and not by offset.
    enum class Kind : std::uint8_t { coalesce, keep, grid, as_given };
    Kind kind = Kind::coalesce;
    /// The chunks of `grid`. Variables with another number of axes are coalesced.
    Coords chunk;
};

/// Writes what is selected to `sink`. Throws on missing cells or ranks, unless the dataset's options accept them, and
/// on inputs that disagree. If everything is selected, every byte of the inputs has been checked when it returns.
MUSTER_API void copy(const Dataset& dataset, const Selection& selection, Sink& sink, const Layout& layout = {},
                     const Identity& identity = {});

/// Writes one source again as what it is: the same rank, the same chunks, and no word on the cells that it lacks.
MUSTER_API void copy_as_is(const Dataset& dataset, Sink& sink);

}  // namespace muster::array
