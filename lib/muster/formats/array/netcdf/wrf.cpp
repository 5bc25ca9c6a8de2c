#include <muster/formats/array/netcdf/models.hpp>

#include <muster/formats/array/gridded/marks.hpp>

#include <fmt/format.h>

namespace muster::formats::netcdf {
namespace {

using array::Attribute;

std::pair<std::string, std::string> patch_attributes(std::string_view axis, bool is_staggered) {
    const std::string_view points = is_staggered ? "STAG" : "UNSTAG";
    return {fmt::format("{}_PATCH_START_{}", axis, points), fmt::format("{}_PATCH_END_{}", axis, points)};
}

}  // namespace

void state_wrf_patch(std::vector<Attribute>& attributes, std::string_view axis, bool is_staggered, std::int64_t start,
                     std::int64_t stop) {
    const auto [first, last] = patch_attributes(axis, is_staggered);
    replace_attribute(attributes, Attribute::number(first, static_cast<std::int32_t>(start + 1)));
    replace_attribute(attributes, Attribute::number(last, static_cast<std::int32_t>(stop)));
}

std::optional<Tile> take_wrf(Inventory& inventory) {
    std::vector<Attribute>& attributes = inventory.attributes;
    if (find_attribute(attributes, "WEST-EAST_PATCH_START_UNSTAG") == nullptr) {
        return std::nullopt;
    }
    Tile tile{.convention = Convention::wrf, .tiles = integer_attribute(attributes, "NTASKS_TOTAL").value_or(0)};
    for (const auto& [axis, dimension] :
         {std::pair("WEST-EAST", "west_east"), std::pair("SOUTH-NORTH", "south_north")}) {
        const std::int64_t points =
            require_numbers(inventory, attributes, fmt::format("{}_GRID_DIMENSION", axis), 1).front();
        for (const bool staggered : {false, true}) {
            const auto [start, end] = patch_attributes(axis, staggered);
            Span span{.dimension = fmt::format("{}{}", dimension, staggered ? "_stag" : ""),
                      .length = staggered ? points : points - 1,
                      .start = require_numbers(inventory, attributes, start, 1).front() - 1};
            span.stored = span.count = require_numbers(inventory, attributes, end, 1).front() - span.start;
            state_wrf_patch(attributes, axis, staggered, 0, span.length);
            tile.spans.push_back(std::move(span));
        }
    }
    // The model never divides its levels, but `array split` may.
    if (const auto levels = integer_attribute(attributes, "BOTTOM-TOP_GRID_DIMENSION");
        levels && find_attribute(attributes, marks::ranks) != nullptr) {
        state_wrf_patch(attributes, "BOTTOM-TOP", false, 0, *levels - 1);
        state_wrf_patch(attributes, "BOTTOM-TOP", true, 0, *levels);
    }
    return tile;
}

}  // namespace muster::formats::netcdf
