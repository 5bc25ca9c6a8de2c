#pragma once

// How the tiles of FMS, NEMO, ROMS, CROCO and WRF say where they belong; see muster-netcdf(7).

#include <muster/formats/array/gridded/inventory.hpp>

namespace muster::formats::netcdf {

enum class Convention : std::uint8_t { fms, nemo, roms, wrf };

/// A tile's stretch of a dimension that is divided among tiles.
struct Span {
    std::string dimension;
    /// Of the whole dimension.
    std::int64_t length = 0;
    std::int64_t start = 0;
    std::int64_t count = 0;
    /// The cells in the file, and how many of them come before `start`.
    std::int64_t stored = 0;
    std::int64_t halo = 0;
    /// Of IOIPSL: it counts the rows, and does not run along them.
    bool counts_rows = false;
};

struct Tile {
    Convention convention = Convention::fms;
    /// Those of ROMS have no start or length until the whole set is known.
    std::vector<Span> spans;
    std::int64_t rank = array::no_rank;
    /// The tiles that were written; 0 if it does not say.
    std::int64_t tiles = 0;
    /// IOIPSL's "apple" is a run of cells in rows of full length. These are the cells of its first row that come before
    /// the run, and those of its last row that come after.
    std::int64_t before_run = 0;
    std::int64_t after_run = 0;
    /// The four numbers of ROMS, and whether they are known to have the UCLA meaning.
    array::Coords partition;
    bool is_ucla = false;
    /// Attributes such as `history`, which differ between the tiles of a clean set.
    std::vector<array::Attribute> stamps;

    /// Null if the dimension is not divided.
    [[nodiscard]] const Span* span_of(std::string_view dimension) const;
};

/// How many files the set has that a numbered file states itself to be one of; 0 if it states none. Ask before
/// `take_tile`.
[[nodiscard]] std::int64_t stated_set_size(const Inventory& inventory);

/// Nothing if the file is whole. Either way, its attributes become those of a joined file.
[[nodiscard]] std::optional<Tile> take_tile(Inventory& inventory);

}  // namespace muster::formats::netcdf
