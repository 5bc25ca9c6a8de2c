#include <muster/formats/array/netcdf/models.hpp>

#include <muster/base/text/parse.hpp>

#include <fmt/format.h>

namespace muster::formats::netcdf {
namespace {

using array::Attribute;
using array::Coords;

constexpr std::string_view iceberg_dimension = "i";

bool has_decomposition(const Inventory& inventory) {
    return std::ranges::any_of(inventory.arrays, [](const StoredArray& stored) {
        return find_attribute(stored.variable.attributes, fms_decomposition) != nullptr;
    });
}

bool is_of_unknown_set(const Inventory& inventory) {
    return integer_attribute(inventory.attributes, fms_set_size) == 0;
}

void take_fms_count(Inventory& inventory, Tile& tile) {
    tile.tiles = integer_attribute(inventory.attributes, fms_set_size).value_or(0);
    drop_attribute(inventory.attributes, fms_set_size);
    // The netCDF sink puts the output's name there.
    replace_attribute(inventory.attributes, Attribute::text("filename", ""));
}

// CF's "compression by gathering": a coordinate holds indices into the dimensions that its `compress` names.
std::vector<Span> compressed_spans(const Inventory& inventory, const std::string& records) {
    std::vector<Span> spans;
    for (const StoredArray& stored : inventory.arrays) {
        const array::Variable& index = stored.variable;
        const std::string_view names = trim(text_attribute(index.attributes, "compress"));
        if (names.empty() || index.axis_names != std::vector{index.name} || index.name == records ||
            index.type.is_text()) {
            continue;
        }
        Span& span =
            spans.emplace_back(Span{.dimension = index.name, .count = stored.shape[0], .stored = stored.shape[0]});
        for (const std::string_view name : split(names, " ")) {
            if (const Dimension* dimension = find_dimension(inventory, name)) {
                span.grid += fmt::format("{}{}={}", span.grid.empty() ? "" : ", ", name, dimension->length);
            }
        }
    }
    return spans;
}

}  // namespace

std::optional<Tile> take_fms(Inventory& inventory) {
    Tile tile{.convention = Convention::fms};
    for (StoredArray& stored : inventory.arrays) {
        array::Variable& variable = stored.variable;
        if (variable.axis_names.size() != 1 || find_attribute(variable.attributes, fms_decomposition) == nullptr) {
            continue;
        }
        const Coords ends = require_numbers(inventory, variable.attributes, fms_decomposition, 4);
        drop_attribute(variable.attributes, fms_decomposition);
        if (tile.span_of(variable.axis_names.front()) == nullptr) {
            tile.spans.push_back({.dimension = variable.axis_names.front(),
                                  .length = ends[1] - ends[0] + 1,
                                  .start = ends[2] - ends[0],
                                  .count = ends[3] - ends[2] + 1,
                                  .stored = ends[3] - ends[2] + 1});
        }
    }
    if (tile.spans.empty() &&
        (stated_set_size(inventory) == 0 || find_attribute(inventory.attributes, fms_set_size) == nullptr)) {
        return std::nullopt;
    }
    take_fms_count(inventory, tile);
    return tile;
}

bool lists_icebergs(const Inventory& inventory) {
    const Dimension* list = find_dimension(inventory, iceberg_dimension);
    return list != nullptr && list->unlimited && !has_decomposition(inventory) &&
           find_attribute(inventory.attributes, "file_format_major_version") != nullptr;
}

std::optional<Tile> take_fms_list(Inventory& inventory, const std::string& records) {
    // A joined file may have kept the count, but not its number. Old land restarts have only the number.
    const NumberedName name(inventory.file->name());
    const bool is_counted = find_attribute(inventory.attributes, fms_set_size) != nullptr;
    const bool is_numbered = name.before.ends_with(".nc.") && name.digits.size() >= 4 && name.after.empty();
    if (!(is_counted ? stated_set_size(inventory) > 0 || (is_numbered && is_of_unknown_set(inventory)) : is_numbered) ||
        has_decomposition(inventory)) {
        return std::nullopt;
    }
    Tile tile{.convention = Convention::compressed,
              .spans = compressed_spans(inventory, records),
              .rank = to_integer(name.digits).value_or(array::no_rank)};
    if (tile.spans.empty() && records != iceberg_dimension && lists_icebergs(inventory)) {
        const Dimension& list = *find_dimension(inventory, iceberg_dimension);
        tile.convention = Convention::icebergs;
        tile.spans.push_back({.dimension = list.name, .count = list.length, .stored = list.length});
    }
    if (tile.spans.empty()) {
        return std::nullopt;
    }
    take_fms_count(inventory, tile);
    return tile;
}

void place_icebergs(TileSet& set) {
    std::map<std::int64_t, Span*> by_rank;
    for (TileFile& member : set) {
        by_rank[member.tile.rank] = &member.tile.spans.front();
    }
    std::int64_t end = 0;
    for (const auto& [rank, span] : by_rank) {
        span->start = std::exchange(end, std::min(end + span->count, array::max_array_size));
    }
    for (const auto& [rank, span] : by_rank) {
        span->length = end;
    }
}

}  // namespace muster::formats::netcdf
