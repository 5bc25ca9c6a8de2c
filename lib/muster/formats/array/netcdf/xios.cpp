#include <muster/formats/array/netcdf/models.hpp>

#include <muster/base/text/parse.hpp>

#include <fmt/format.h>

namespace muster::formats::netcdf {
namespace {

using array::Attribute;

std::vector<std::string> xios_grids_in(const std::vector<Attribute>& attributes) {
    constexpr std::string_view prefix = "ibegin_";
    std::vector<std::string> grids;
    for (const Attribute& attribute : attributes) {
        if (const std::string grid = attribute.name.starts_with(prefix) ? attribute.name.substr(prefix.size()) : "";
            !grid.empty() && integer_attribute(attributes, "nj_" + grid)) {
            grids.push_back(grid);
        }
    }
    return grids;
}

// The user may name them, but XIOS adds the grid's name, and defines that of the columns first. Null if there is none.
const Dimension* dimension_of_grid(const Inventory& inventory, const std::vector<std::string>& grids,
                                   const std::string& grid, bool counts_rows) {
    for (const char* const name : {counts_rows ? "y_" : "x_", counts_rows ? "lat_" : "lon_"}) {
        if (const Dimension* usual = find_dimension(inventory, name + grid)) {
            return usual;
        }
    }
    std::size_t to_pass = counts_rows ? 1 : 0;
    for (const Dimension& dimension : inventory.dimensions) {
        const auto is_of = [&](const std::string& one) { return dimension.name.ends_with("_" + one); };
        const auto fits_better = [&](const std::string& other) { return other.size() > grid.size() && is_of(other); };
        if (is_of(grid) && std::ranges::none_of(grids, fits_better) && to_pass-- == 0) {
            return &dimension;
        }
    }
    return nullptr;
}

// XIOS numbers the files from 0, whichever servers write them.
bool is_first_file(const TileFile& member) { return to_integer(NumberedName(member.file.name()).digits) == 0; }

// The rows that XIOS deals to the tile's server, up to and without the second.
std::pair<std::int64_t, std::int64_t> band_of(const Tile& tile) {
    const std::int64_t rows = tile.spans.back().length;
    const auto edge = [&](std::int64_t rank) { return rows / tile.tiles * rank + std::min(rank, rows % tile.tiles); };
    return {edge(tile.rank), edge(tile.rank + 1)};
}

// And has the grid and the columns of the `first`.
bool lies_in_its_band(const Tile& tile, const Tile& first) {
    if (!tile.is_from_xios || tile.rank < 0 || tile.rank >= tile.tiles || tile.tiles != first.tiles ||
        !tile.spans.back().counts_rows || tile.spans.back().length != first.spans.back().length) {
        return false;
    }
    const auto extent = [](const Span& span) { return std::tuple(span.length, span.start, span.count); };
    const Span& rows = tile.spans.back();
    const auto [begin, end] = band_of(tile);
    return extent(tile.spans.front()) == extent(first.spans.front()) && rows.start >= begin &&
           rows.start + rows.count <= end;
}

// Each dimension ends where the tiles do. If it also `begins_with_them`, an attribute says where in the model that is.
void shrink_to_tiles(TileSet& set, bool begins_with_them) {
    std::map<std::string, std::pair<std::int64_t, std::int64_t>> ends;
    for (const TileFile& member : set) {
        for (const Span& span : member.tile.spans) {
            auto& [begin, end] = ends.try_emplace(span.dimension, begins_with_them ? span.start : 0, 0).first->second;
            begin = std::min(begin, span.start);
            end = std::max(end, span.start + span.count);
        }
    }
    std::vector<Attribute> attributes = *set.front().file.attributes;
    for (TileFile& member : set) {
        for (Span& span : member.tile.spans) {
            const auto [begin, end] = ends.at(span.dimension);
            span.start -= begin;
            span.length = end - begin;
            const std::string name =
                fmt::format("zoom_{}begin{}{}", span.counts_rows ? 'j' : 'i', span.grid.empty() ? "" : "_", span.grid);
            if (begin > 0 && find_attribute(attributes, name) == nullptr) {
                attributes.push_back(Attribute::number(name, static_cast<std::int32_t>(begin)));
            }
        }
    }
    set.front().file.attributes = std::make_shared<const std::vector<Attribute>>(std::move(attributes));
}

}  // namespace

void drop_xios_grid_placing(std::vector<Attribute>& attributes) {
    for (const std::string& grid : xios_grids_in(attributes)) {
        for (const std::string_view name : {"ibegin_", "ni_", "jbegin_", "nj_"}) {
            drop_attribute(attributes, std::string(name) + grid);
        }
    }
}

std::optional<Tile> take_xios_grids(Inventory& inventory) {
    const std::vector<std::string> grids = xios_grids_in(inventory.attributes);
    if (grids.empty()) {
        return std::nullopt;
    }
    Tile tile{.convention = Convention::xios_grids};
    // A joined file may have kept a tile's attributes.
    bool is_whole = NumberedName(inventory.file->name()).digits.empty();
    for (const std::string& grid : grids) {
        const auto number = [&](const std::string& name) {
            return require_numbers(inventory, inventory.attributes, name + grid, 1).front();
        };
        for (const bool counts_rows : {false, true}) {
            if (const Dimension* dimension = dimension_of_grid(inventory, grids, grid, counts_rows)) {
                const std::int64_t count = number(counts_rows ? "nj_" : "ni_");
                tile.spans.push_back({.dimension = dimension->name,
                                      .start = number(counts_rows ? "jbegin_" : "ibegin_"),
                                      .count = count,
                                      .stored = count,
                                      .counts_rows = counts_rows,
                                      .grid = grid});
                is_whole = is_whole || dimension->length > count;
            }
        }
    }
    drop_xios_grid_placing(inventory.attributes);
    return is_whole ? std::nullopt : std::optional(std::move(tile));
}

void place_xios_grids(TileSet& set) { shrink_to_tiles(set, std::ranges::any_of(set, is_first_file)); }

void place_zoom(const Context& context, TileSet& set, const ArrayInputOptions& options) {
    std::map<std::int64_t, const TileFile*> by_rank;
    for (const TileFile& member : set) {
        if (!lies_in_its_band(member.tile, set.front().tile)) {
            return;
        }
        by_rank[member.tile.rank] = &member;
    }
    const auto fills_its_band = [](const TileFile& member) {
        const Span& columns = member.tile.spans.front();
        const Span& rows = member.tile.spans.back();
        return columns.count == columns.length &&
               std::pair(rows.start, rows.start + rows.count) == band_of(member.tile);
    };
    if (std::ranges::all_of(set, fills_its_band)) {
        return;
    }
    const TileFile& first = *by_rank.begin()->second;
    const TileFile& last = *by_rank.rbegin()->second;
    const Span& last_rows = last.tile.spans.back();
    const bool begins =
        first.tile.rank == 0 || is_first_file(first) || first.tile.spans.back().start > band_of(first.tile).first;
    const bool is_unbroken = last.tile.rank - first.tile.rank + 1 == std::ssize(set);
    const bool ends = last.tile.rank + 1 == last.tile.tiles ||
                      last_rows.start + last_rows.count < band_of(last.tile).second ||
                      options.join.expected_ranks == set.size();
    if (!begins || !is_unbroken) {
        accept_missing(context, options, first.file.name() + ": tiles of its zoom are missing", partial_hint);
    } else if (!ends) {
        accept_missing(context, options,
                       last.file.name() + ": its zoom reaches the rows of the next server, whose tile may be missing",
                       "if XIOS wrote no more tiles, say so with --expect and their number");
    }
    shrink_to_tiles(set, true);
    // A zoom has no masked land, so it needs no count to tell that from a hole.
    for (TileFile& member : set) {
        member.tile.tiles = 0;
    }
}

}  // namespace muster::formats::netcdf
