#include <muster/formats/array/netcdf/models.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>

#include <fmt/format.h>

namespace muster::formats::netcdf {
namespace {

using array::Attribute;
using array::Coords;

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
    if (before.size() == 1) {
        return;  // In one dimension, a run is a box.
    }
    if (before.back() != 0 || after.back() != 0) {
        fail(Fault::too_new,
             "{}: cannot be placed: muster knows an 'apple' with halos only in the first of two dimensions",
             inventory.file->name());
    }
    tile.before_run = std::exchange(before.front(), 0);
    tile.after_run = std::exchange(after.front(), 0);
}

}  // namespace

// Any other attribute stays, whatever its name begins with.
void drop_nemo_placing(std::vector<Attribute>& attributes) {
    for (const std::string_view name :
         {"DOMAIN_number_total", "DOMAIN_number", "DOMAIN_dimensions_ids", "DOMAIN_size_global", "DOMAIN_size_local",
          "DOMAIN_position_first", "DOMAIN_position_last", "DOMAIN_halo_size_start", "DOMAIN_halo_size_end",
          "DOMAIN_type", "DOMAIN_DIM_N001", "DOMAIN_DIM_N002", "DOMAIN_DIM_N003", "DOMAIN_DIM_N004", "DOMAIN_DIM_N005",
          "ibegin", "jbegin", "ni", "nj"}) {
        drop_attribute(attributes, name);
    }
}

std::optional<Tile> take_nemo(Inventory& inventory) {
    std::vector<Attribute>& attributes = inventory.attributes;
    const Attribute* position = find_attribute(attributes, "DOMAIN_position_first");
    if (position == nullptr) {
        return std::nullopt;
    }
    const std::size_t axes = position->count() == 1 ? 1 : 2;
    const auto list = [&](std::string_view name) { return require_numbers(inventory, attributes, name, axes); };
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
    tile.is_from_xios = find_attribute(attributes, "ibegin") != nullptr;
    drop_nemo_placing(attributes);
    replace_attribute(attributes, Attribute::text("file_name", ""));
    return tile;
}

}  // namespace muster::formats::netcdf
