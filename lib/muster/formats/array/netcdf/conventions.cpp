#include <muster/formats/array/netcdf/conventions.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/array/gridded/marks.hpp>
#include <muster/formats/array/netcdf/tile_set.hpp>

#include <fmt/format.h>

#include <array>

namespace muster::formats::netcdf {
namespace {

using array::Attribute;
using array::Coords;

const Dimension* find_dimension(const Inventory& inventory, std::string_view name) {
    const auto found = std::ranges::find(inventory.dimensions, name, &Dimension::name);
    return found == inventory.dimensions.end() ? nullptr : &*found;
}

Coords require(const Inventory& inventory, const std::vector<Attribute>& attributes, std::string_view name,
               std::size_t count) {
    std::optional<Coords> numbers = integers_attribute(attributes, name);
    if (!numbers || numbers->size() != count) {
        fail(Fault::damaged, "{}: cannot be placed: its attribute '{}' should hold {} whole number{}",
             inventory.file->name(), name, count, count == 1 ? "" : "s");
    }
    return std::move(*numbers);
}

void replace(std::vector<Attribute>& attributes, const Attribute& attribute) {
    if (const auto found = std::ranges::find(attributes, attribute.name, &Attribute::name); found != attributes.end()) {
        *found = attribute;
    }
}

// Each tile has its own cells of such a dimension, and nothing says which, or how many there are in all.
void leave_out_variables_on(Inventory& inventory, const std::string& dimension) {
    for (Dimension& known : inventory.dimensions) {
        known.length = known.name == dimension ? -1 : known.length;
    }
    std::erase_if(inventory.arrays, [&](const StoredArray& stored) {
        if (std::ranges::count(stored.variable.axis_names, dimension) == 0) {
            return false;
        }
        inventory.omissions.push_back(fmt::format("'{}' is left out: the tiles do not say how they divide '{}'",
                                                  stored.variable.name, dimension));
        inventory.lacks_arrays = true;
        return true;
    });
}

std::optional<Tile> take_fms(Inventory& inventory) {
    constexpr std::string_view decomposition = "domain_decomposition";
    Tile tile{.convention = Convention::fms};
    for (StoredArray& stored : inventory.arrays) {
        array::Variable& variable = stored.variable;
        if (variable.axis_names.size() != 1 || find_attribute(variable.attributes, decomposition) == nullptr) {
            continue;
        }
        const Coords ends = require(inventory, variable.attributes, decomposition, 4);
        drop_attribute(variable.attributes, decomposition);
        if (tile.span_of(variable.axis_names.front()) == nullptr) {
            tile.spans.push_back({.dimension = variable.axis_names.front(),
                                  .length = ends[1] - ends[0] + 1,
                                  .start = ends[2] - ends[0],
                                  .count = ends[3] - ends[2] + 1,
                                  .stored = ends[3] - ends[2] + 1});
        }
    }
    if (tile.spans.empty() &&
        (stated_set_size(inventory) == 0 || find_attribute(inventory.attributes, "NumFilesInSet") == nullptr)) {
        return std::nullopt;
    }
    tile.tiles = integer_attribute(inventory.attributes, "NumFilesInSet").value_or(0);
    drop_attribute(inventory.attributes, "NumFilesInSet");
    // The netCDF sink puts the output's name there.
    replace(inventory.attributes, Attribute::text("filename", ""));
    return tile;
}

// Names come first, since old XIOS states the ids 1 and 2 whatever they are. A file may have several grids.
std::vector<std::string> nemo_dimensions(Inventory& inventory, const Span& span, std::string_view letter,
                                         std::int64_t id) {
    const auto fits = [&](const Dimension& dimension) {
        return dimension.length == span.stored || dimension.length == span.length;
    };
    std::vector<std::string> names;
    for (const Dimension& dimension : inventory.dimensions) {
        const bool is_grid = dimension.name.starts_with(fmt::format("{}_grid", letter));
        if (letter.empty() || (dimension.name != letter && !dimension.name.starts_with(fmt::format("{}_", letter)))) {
            continue;
        }
        if (dimension.name == letter || fits(dimension)) {
            names.push_back(dimension.name);
        } else if (is_grid) {
            leave_out_variables_on(inventory, dimension.name);
        }
    }
    if (const Dimension* regular = find_dimension(inventory, letter == "x" ? "lon" : "lat");
        names.empty() && !letter.empty() && regular != nullptr && fits(*regular)) {
        names.push_back(regular->name);
    }
    if (names.empty() && id >= 1 && id <= std::ssize(inventory.dimensions) && fits(inventory.dimensions[id - 1])) {
        names.push_back(inventory.dimensions[id - 1].name);
    }
    if (names.empty()) {
        fail(Fault::damaged, "{}: cannot be placed: no dimension fits the {} cells of DOMAIN_size_local",
             inventory.file->name(), span.stored);
    }
    return names;
}

// Any other attribute stays, whatever its name begins with.
void drop_nemo_placing(std::vector<Attribute>& attributes) {
    for (const std::string_view name :
         {"DOMAIN_number_total", "DOMAIN_number", "DOMAIN_dimensions_ids", "DOMAIN_size_global", "DOMAIN_size_local",
          "DOMAIN_position_first", "DOMAIN_position_last", "DOMAIN_halo_size_start", "DOMAIN_halo_size_end",
          "DOMAIN_type", "DOMAIN_DIM_N001", "DOMAIN_DIM_N002", "DOMAIN_DIM_N003", "DOMAIN_DIM_N004", "DOMAIN_DIM_N005",
          "ibegin", "jbegin", "ni", "nj"}) {
        drop_attribute(attributes, name);
    }
    replace(attributes, Attribute::text("file_name", ""));
}

// Moves an apple's halos to `tile`, which leaves those of a box.
void apply_domain_type(const Inventory& inventory, Coords& before, Coords& after, Tile& tile) {
    const bool is_stated = find_attribute(inventory.attributes, "DOMAIN_type") != nullptr;
    const std::string type = is_stated ? lower_case(trim(text_attribute(inventory.attributes, "DOMAIN_type"))) : "box";
    if (type == "box") {
        return;
    }
    if (type != "apple") {
        fail(Fault::too_new, "{}: cannot be placed: its DOMAIN_type is '{}', and muster knows 'box' and 'apple'",
             inventory.file->name(), type);
    }
    if (before.back() != 0 || after.back() != 0) {
        fail(Fault::too_new,
             "{}: cannot be placed: muster knows an 'apple' with halos only in the first of two dimensions",
             inventory.file->name());
    }
    tile.before_run = std::exchange(before.front(), 0);
    tile.after_run = std::exchange(after.front(), 0);
}

std::optional<Tile> take_nemo(Inventory& inventory) {
    std::vector<Attribute>& attributes = inventory.attributes;
    const Attribute* position = find_attribute(attributes, "DOMAIN_position_first");
    if (position == nullptr) {
        return std::nullopt;
    }
    const std::size_t axes = position->count() == 1 ? 1 : 2;
    const auto list = [&](std::string_view name) { return require(inventory, attributes, name, axes); };
    const auto list_or_zeros = [&](std::string_view name) {
        return find_attribute(attributes, name) == nullptr ? Coords(axes, 0) : list(name);
    };
    const Coords whole = list("DOMAIN_size_global");
    const Coords local = list("DOMAIN_size_local");
    const Coords first = list("DOMAIN_position_first");
    Coords before = list_or_zeros("DOMAIN_halo_size_start");
    Coords after = list_or_zeros("DOMAIN_halo_size_end");
    const Coords ids = list_or_zeros("DOMAIN_dimensions_ids");
    Tile tile{.convention = Convention::nemo,
              .rank = integer_attribute(attributes, "DOMAIN_number").value_or(array::no_rank),
              .tiles = integer_attribute(attributes, "DOMAIN_number_total").value_or(0)};
    const bool claims_all = whole == local && before == Coords(axes, 0) && after == before;
    if (!claims_all) {
        apply_domain_type(inventory, before, after, tile);
    }
    for (std::size_t axis = 0; axis < axes && !claims_all; ++axis) {
        Span span{.length = whole[axis],
                  .start = first[axis] - 1 + before[axis],
                  .count = local[axis] - before[axis] - after[axis],
                  .stored = local[axis],
                  .halo = before[axis],
                  .counts_rows = axis == 1};
        const std::string_view letter = axes == 1 ? "" : std::string_view("xy").substr(axis, 1);
        for (std::string& name : nemo_dimensions(inventory, span, letter, ids[axis])) {
            span.dimension = std::move(name);
            tile.spans.push_back(span);
        }
    }
    drop_nemo_placing(attributes);
    return tile;
}

std::optional<Tile> take_roms(Inventory& inventory) {
    Tile tile{.convention = Convention::roms};
    for (const Dimension& dimension : inventory.dimensions) {
        constexpr std::array<std::string_view, 8> divided{"xi_rho",  "xi_u",  "xi_v",  "xi_psi",
                                                          "eta_rho", "eta_u", "eta_v", "eta_psi"};
        if (std::ranges::count(divided, dimension.name) > 0) {
            tile.spans.push_back({.dimension = dimension.name, .count = dimension.length, .stored = dimension.length});
        }
    }
    const Attribute* ucla = find_attribute(inventory.attributes, "partition_ucla");
    const Attribute* plain = find_attribute(inventory.attributes, "partition");
    if (tile.spans.empty() || (ucla == nullptr && (plain == nullptr || plain->type.is_text()))) {
        return std::nullopt;
    }
    tile.is_ucla = plain == nullptr;
    tile.partition = require(inventory, inventory.attributes, tile.is_ucla ? "partition_ucla" : "partition", 4);
    drop_attribute(inventory.attributes, "partition");
    drop_attribute(inventory.attributes, "partition_ucla");
    return tile;
}

std::optional<Tile> take_wrf(Inventory& inventory) {
    std::vector<Attribute>& attributes = inventory.attributes;
    if (find_attribute(attributes, "WEST-EAST_PATCH_START_UNSTAG") == nullptr) {
        return std::nullopt;
    }
    Tile tile{.convention = Convention::wrf, .tiles = integer_attribute(attributes, "NTASKS_TOTAL").value_or(0)};
    for (const auto& [axis, dimension] :
         {std::pair("WEST-EAST", "west_east"), std::pair("SOUTH-NORTH", "south_north")}) {
        const std::int64_t points = require(inventory, attributes, fmt::format("{}_GRID_DIMENSION", axis), 1).front();
        for (const bool staggered : {false, true}) {
            const std::string start = fmt::format("{}_PATCH_START_{}", axis, staggered ? "STAG" : "UNSTAG");
            const std::string end = fmt::format("{}_PATCH_END_{}", axis, staggered ? "STAG" : "UNSTAG");
            Span span{.dimension = fmt::format("{}{}", dimension, staggered ? "_stag" : ""),
                      .length = staggered ? points : points - 1,
                      .start = require(inventory, attributes, start, 1).front() - 1};
            span.stored = span.count = require(inventory, attributes, end, 1).front() - span.start;
            replace(attributes, Attribute::number(start, std::int32_t{1}));
            replace(attributes, Attribute::number(end, static_cast<std::int32_t>(span.length)));
            tile.spans.push_back(std::move(span));
        }
    }
    return tile;
}

// A whole file may have been cut down since it was written, and a joined one may have kept a tile's attributes.
bool is_whole(const Inventory& inventory, const Tile& tile) {
    const auto claims_all = [](const Span& span) { return span.count == span.length && span.stored == span.length; };
    const auto holds_all = [&](const Span& span) {
        const Dimension* dimension = find_dimension(inventory, span.dimension);
        return dimension == nullptr || dimension->length == span.length;
    };
    const auto was_widened = [&](const Span& span) {
        const Dimension* dimension = find_dimension(inventory, span.dimension);
        return dimension != nullptr && dimension->length != span.stored;
    };
    return tile.convention != Convention::roms &&
           ((std::ranges::all_of(tile.spans, claims_all) && tile.before_run == 0 && tile.after_run == 0) ||
            (std::ranges::all_of(tile.spans, holds_all) && std::ranges::any_of(tile.spans, was_widened)));
}

}  // namespace

const Span* Tile::span_of(std::string_view dimension) const {
    const auto found = std::ranges::find(spans, dimension, &Span::dimension);
    return found == spans.end() ? nullptr : &*found;
}

std::int64_t stated_set_size(const Inventory& inventory) {
    // A joined file may have kept a tile's attributes, but not its number of four or more digits.
    const NumberedName name(inventory.file->name());
    const bool is_fms = name.before.ends_with('.') && name.after.empty();
    const bool is_nemo = name.before.ends_with('_') &&
                         to_integer(name.digits) == integer_attribute(inventory.attributes, "DOMAIN_number");
    if (name.digits.size() < 4 || (!is_fms && !is_nemo)) {
        return 0;
    }
    const std::int64_t size =
        integer_attribute(inventory.attributes, is_fms ? "NumFilesInSet" : "DOMAIN_number_total").value_or(0);
    return size > 1 ? size : 0;
}

std::optional<Tile> take_tile(Inventory& inventory) {
    std::optional<Tile> tile;
    for (const auto take : {take_fms, take_nemo, take_roms, take_wrf}) {
        if (!tile) {
            tile = take(inventory);
        }
    }
    if (!tile || is_whole(inventory, *tile)) {
        return std::nullopt;
    }
    for (const Span& span : tile->spans) {
        if (span.halo < 0 || span.count < 0 || span.halo + span.count > span.stored) {
            fail(Fault::damaged, "{}: cannot be placed: its attributes give it {} cells of '{}', after a halo of {}",
                 inventory.file->name(), span.count, span.dimension, span.halo);
        }
    }
    if (tile->convention == Convention::wrf) {
        leave_out_variables_on(inventory, "west_east_subgrid");
        leave_out_variables_on(inventory, "south_north_subgrid");
    }
    for (const std::string_view name : {"history", "uuid", "timeStamp", "TimeStamp"}) {
        if (const Attribute* stamp = find_attribute(inventory.attributes, name);
            stamp != nullptr && stamp->type.is_text() && stamp->count() == 1) {
            tile->stamps.push_back(*stamp);
            if (const Attribute* form = find_attribute(inventory.attributes, marks::name_for(marks::form_of, name))) {
                tile->stamps.push_back(*form);
            }
            drop_attribute(inventory.attributes, name);
        }
    }
    return tile;
}

}  // namespace muster::formats::netcdf
