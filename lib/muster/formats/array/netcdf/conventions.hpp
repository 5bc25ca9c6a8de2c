#pragma once

// How the models' tiles say where they belong; see muster-tiles(7).

#include <muster/formats/array/gridded/inventory.hpp>

namespace muster::formats::netcdf {

enum class Convention : std::uint8_t {
    fms,
    nemo,
    roms,
    wrf,
    mnc,         ///< MITgcm's netCDF tiles.
    xios_grids,  ///< XIOS with several grids in a file.
    icebergs,    ///< FMS's lists, which follow one another.
    compressed,  ///< FMS's land points, which each state their index in the grid.
};

/// A tile's stretch of a dimension that is divided among tiles.
struct Span {
    std::string dimension;
    /// Of the whole dimension; 0 if only the whole set can tell.
    std::int64_t length = 0;
    std::int64_t start = 0;
    std::int64_t count = 0;
    /// The cells in the file, and how many of them come before `start`.
    std::int64_t stored = 0;
    std::int64_t halo = 0;
    /// Of IOIPSL, XIOS and MITgcm: it counts the rows, and does not run along them.
    bool counts_rows = false;
    /// Of XIOS: the name of its grid. Of a compressed dimension: those that it stands for, with their lengths.
    std::string grid;
};

struct Tile {
    Convention convention = Convention::fms;
    /// Those of ROMS and of lists have no start until the whole set is known.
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
    bool is_from_xios = false;
    /// Of MITgcm's exch2, from 1. Each face is a grid of its own.
    std::int64_t face = 0;
    /// False if it states that the grid goes on to the east, or the north, but not how far.
    bool may_end_columns = true;
    bool may_end_rows = true;
    /// Attributes such as `history`, which differ between the tiles of a clean set.
    std::vector<array::Attribute> stamps;

    /// Null if the dimension is not divided.
    [[nodiscard]] const Span* span_of(std::string_view dimension) const;
    /// Its number in the set is all the place that it has.
    [[nodiscard]] bool is_list() const {
        return convention == Convention::icebergs || convention == Convention::compressed;
    }
};

/// How many files the set has that a numbered file states itself to be one of; 0 if it states none. Ask before
/// `take_tile`.
[[nodiscard]] std::int64_t stated_set_size(const Inventory& inventory);

/// Whether it is one of FMS's lists of icebergs, whose unlimited dimension is no time.
[[nodiscard]] bool lists_icebergs(const Inventory& inventory);

/// Nothing if the file is whole. Either way, its attributes become those of a joined file. A list is whole if it
/// `is_alone`, or if its dimension is that of the `records`.
[[nodiscard]] std::optional<Tile> take_tile(Inventory& inventory, const std::string& records, bool is_alone);

}  // namespace muster::formats::netcdf
