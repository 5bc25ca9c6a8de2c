#include <muster/formats/array/netcdf/models.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>

#include <fmt/format.h>

namespace muster::formats::netcdf {
namespace {

using array::Attribute;

// Some have changed their letter case over the years.
std::int64_t mnc_number(const Inventory& inventory, const std::string& name, std::int64_t least) {
    const bool is_old = find_attribute(inventory.attributes, name) == nullptr && name.starts_with("exch2_");
    const std::int64_t number =
        require_numbers(inventory, inventory.attributes, is_old ? lower_case(name) : name, 1).front();
    if (number < least || number > array::max_rank) {
        fail(Fault::damaged, "{}: cannot be placed: its attribute '{}' is {}", inventory.file->name(), name, number);
    }
    return number;
}

// What a tile stores beyond its own cells is a copy of its neighbour's, which the model need not have brought up to
// date. So that counts only at the ends of the grid, whose tiles have so many `cells`.
void keep_outer_overlaps(Span& span, std::int64_t cells) {
    const std::int64_t overlaps = span.stored - span.count;
    span.length = cells + overlaps;
    if (span.start + span.count == cells) {
        span.count = span.stored - span.halo;
    }
    if (span.start == 0) {
        span.count += std::exchange(span.halo, 0);
    }
    span.start += span.halo;
}

// `strip` is the tile's column, or its row, unless exch2 places it.
void add_mnc_spans(const Inventory& inventory, bool counts_rows, std::int64_t strip, Tile& tile) {
    const std::string letter = counts_rows ? "y" : "x";
    const std::int64_t cells = mnc_number(inventory, "sN" + letter, 1);
    // The cells' centres, their faces, and the centres "with halo".
    for (const std::string_view points : {"", "p1", "wh"}) {
        Span span{.dimension = fmt::format("{}{}", counts_rows ? 'Y' : 'X', points),
                  .count = cells,
                  .counts_rows = counts_rows};
        if (find_dimension(inventory, span.dimension) == nullptr) {
            continue;
        }
        span.start = tile.face > 0 ? mnc_number(inventory, "exch2_tBase" + letter, 0) : strip * cells;
        span.halo = points == "wh" ? mnc_number(inventory, "OL" + letter, 0) : 0;
        span.stored = cells + 2 * span.halo + (points == "p1" ? 1 : 0);
        if (tile.face == 0) {
            keep_outer_overlaps(span, mnc_number(inventory, "N" + letter, 1));
        }
        tile.spans.push_back(std::move(span));
    }
}

}  // namespace

void drop_mnc_placing(std::vector<Attribute>& attributes) {
    std::erase_if(attributes, [](const Attribute& attribute) {
        return attribute.name == "tile_number" || attribute.name == "bi" || attribute.name == "bj" ||
               attribute.name.starts_with("exch2_");
    });
}

std::optional<Tile> take_mnc(Inventory& inventory) {
    const std::vector<Attribute>& attributes = inventory.attributes;
    if (find_attribute(attributes, "tile_number") == nullptr || find_attribute(attributes, "sNx") == nullptr) {
        return std::nullopt;
    }
    // With exch2 too, these count the tiles that were written, and leave out the blank ones.
    const std::int64_t columns = mnc_number(inventory, "nSx", 1) * mnc_number(inventory, "nPx", 1);
    const std::int64_t rows = mnc_number(inventory, "nSy", 1) * mnc_number(inventory, "nPy", 1);
    Tile tile{.convention = Convention::mnc, .rank = mnc_number(inventory, "tile_number", 1) - 1};
    if (columns > array::max_rank / rows) {
        fail(Fault::limit, "{}: its set has over {} tiles", inventory.file->name(), array::max_rank);
    }
    tile.tiles = columns * rows;
    if (find_attribute(attributes, "exch2_myFace") != nullptr) {
        tile.face = mnc_number(inventory, "exch2_myFace", 1);
        tile.may_end_columns = integer_attribute(attributes, "exch2_isEedge") != 0;
        tile.may_end_rows = integer_attribute(attributes, "exch2_isNedge") != 0;
    }
    add_mnc_spans(inventory, false, tile.rank % columns, tile);
    add_mnc_spans(inventory, true, tile.rank / columns, tile);
    // Such as the monitor's file, which one tile writes for all.
    if (tile.spans.empty()) {
        return std::nullopt;
    }
    drop_mnc_placing(inventory.attributes);
    // A joined file may have kept a tile's attributes.
    const auto was_widened = [&](const Span& span) {
        return find_dimension(inventory, span.dimension)->length > span.stored;
    };
    return tile.tiles == 1 || std::ranges::any_of(tile.spans, was_widened) ? std::nullopt
                                                                           : std::optional(std::move(tile));
}

void place_faces(TileSet& set) {
    std::map<std::pair<std::int64_t, bool>, std::int64_t> cells;
    for (const TileFile& member : set) {
        for (const Span& span : member.tile.spans) {
            std::int64_t& known = cells[{member.tile.face, span.counts_rows}];
            known = std::max(known, span.start + span.count);
        }
    }
    const bool has_several = cells.rbegin()->first.first > 1;
    // The key keeps the old variable alive, so that no other gets its address.
    std::map<std::pair<std::shared_ptr<const array::Variable>, std::int64_t>, std::shared_ptr<array::Variable>> renamed;
    for (TileFile& member : set) {
        Tile& tile = member.tile;
        if (tile.face == 0) {
            continue;
        }
        for (Span& span : tile.spans) {
            keep_outer_overlaps(span, cells.at({tile.face, span.counts_rows}));
        }
        const auto is_divided = [&](const std::string& axis) { return tile.span_of(axis) != nullptr; };
        for (Part& part : member.file.parts) {
            if (has_several && std::ranges::any_of(part.variable->axis_names, is_divided)) {
                std::shared_ptr<array::Variable>& variable = renamed[{part.variable, tile.face}];
                if (!variable) {
                    variable = std::make_shared<array::Variable>(*part.variable);
                    variable->name = fmt::format("face{}/{}", tile.face, variable->name);
                }
                part.variable = variable;
            }
        }
    }
}

}  // namespace muster::formats::netcdf
