#pragma once

// The models' conventions one by one, and what they share.

#include <muster/formats/array/netcdf/tile_set.hpp>

namespace muster::formats::netcdf {

constexpr std::string_view fms_decomposition = "domain_decomposition";
constexpr std::string_view fms_set_size = "NumFilesInSet";

/// Null if there is none.
[[nodiscard]] const Dimension* find_dimension(const Inventory& inventory, std::string_view name);
/// Throws unless the attribute has `count` whole numbers.
[[nodiscard]] array::Coords require_numbers(const Inventory& inventory, const std::vector<array::Attribute>& attributes,
                                            std::string_view name, std::size_t count);
/// Only if there is one of its name.
void replace_attribute(std::vector<array::Attribute>& attributes, const array::Attribute& attribute);
/// For a dimension of which each tile has its own cells, while nothing says which, or how many there are in all.
void leave_out_variables_on(Inventory& inventory, const std::string& dimension);

// Each gives nothing for another model's file, and removes the attributes that it has used.
[[nodiscard]] std::optional<Tile> take_fms(Inventory& inventory);
[[nodiscard]] std::optional<Tile> take_fms_list(Inventory& inventory, const std::string& records);
[[nodiscard]] std::optional<Tile> take_nemo(Inventory& inventory);
[[nodiscard]] std::optional<Tile> take_xios_grids(Inventory& inventory);
[[nodiscard]] std::optional<Tile> take_roms(Inventory& inventory);
[[nodiscard]] std::optional<Tile> take_wrf(Inventory& inventory);
[[nodiscard]] std::optional<Tile> take_mnc(Inventory& inventory);

// Each removes the file attributes with which that model places a tile.
void drop_nemo_placing(std::vector<array::Attribute>& attributes);
void drop_xios_grid_placing(std::vector<array::Attribute>& attributes);
void drop_roms_placing(std::vector<array::Attribute>& attributes);
void drop_mnc_placing(std::vector<array::Attribute>& attributes);

/// Rewrites the attributes that say which cells a file has of an `axis` such as "WEST-EAST".
void state_wrf_patch(std::vector<array::Attribute>& attributes, std::string_view axis, bool is_staggered,
                     std::int64_t start, std::int64_t stop);

/// Gives the tiles of ROMS or CROCO their spans, ranks and count. False, and no spans, if one that is missing would
/// have to say where the others are.
[[nodiscard]] bool place_roms(TileSet& set);
/// Whether a dimension of ROMS is divided, and then whether it lies between the rho points and so has one fewer.
[[nodiscard]] std::optional<bool> is_staggered_in_roms(std::string_view dimension);

/// Makes each face of exch2 as large as its tiles reach. Of several faces, each gets a group.
void place_faces(TileSet& set);

/// If the tiles are an XIOS zoom, makes that their whole grid. Throws if some may be missing, unless the options
/// accept that.
void place_zoom(const Context& context, TileSet& set, const ArrayInputOptions& options);
/// Makes each of several grids as large as the tiles reach.
void place_xios_grids(TileSet& set);

/// Puts the lists end to end, in the order of their files' numbers.
void place_icebergs(TileSet& set);
/// Gives the first tile all the points of the compressed variables, sorted by their index, and leaves the others none.
/// Throws if two tiles have the same point.
void unite_points(const Context& context, TileSet& set);

}  // namespace muster::formats::netcdf
