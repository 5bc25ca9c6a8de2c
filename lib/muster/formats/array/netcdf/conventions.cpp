#include <muster/formats/array/netcdf/conventions.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/array/gridded/marks.hpp>
#include <muster/formats/array/netcdf/models.hpp>

#include <fmt/format.h>

namespace muster::formats::netcdf {
namespace {

using array::Attribute;
using array::Coords;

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
    return std::ranges::all_of(tile.spans, [](const Span& span) { return span.length > 0; }) &&
           ((std::ranges::all_of(tile.spans, claims_all) && tile.before_run == 0 && tile.after_run == 0) ||
            (std::ranges::all_of(tile.spans, holds_all) && std::ranges::any_of(tile.spans, was_widened)));
}

}  // namespace

const Dimension* find_dimension(const Inventory& inventory, std::string_view name) {
    const auto found = std::ranges::find(inventory.dimensions, name, &Dimension::name);
    return found == inventory.dimensions.end() ? nullptr : &*found;
}

Coords require_numbers(const Inventory& inventory, const std::vector<Attribute>& attributes, std::string_view name,
                       std::size_t count) {
    std::optional<Coords> numbers = integers_attribute(attributes, name);
    if (!numbers || numbers->size() != count) {
        fail(Fault::damaged, "{}: cannot be placed: its attribute '{}' should hold {} whole number{}",
             inventory.file->name(), name, count, count == 1 ? "" : "s");
    }
    return std::move(*numbers);
}

void replace_attribute(std::vector<Attribute>& attributes, const Attribute& attribute) {
    if (const auto found = std::ranges::find(attributes, attribute.name, &Attribute::name); found != attributes.end()) {
        *found = attribute;
    }
}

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
        integer_attribute(inventory.attributes, is_fms ? fms_set_size : "DOMAIN_number_total").value_or(0);
    return size > 1 ? size : 0;
}

std::optional<Tile> take_tile(Inventory& inventory, const std::string& records, bool is_alone) {
    // Its own marks place a piece of `array split`.
    const bool is_piece = find_attribute(inventory.attributes, marks::ranks) != nullptr;
    std::optional<Tile> tile = is_alone || is_piece ? std::nullopt : take_fms_list(inventory, records);
    for (const auto take : {take_fms, take_nemo, take_xios_grids, take_roms, take_wrf, take_mnc}) {
        if (!tile) {
            tile = take(inventory);
        }
    }
    if (!tile || is_piece || is_whole(inventory, *tile)) {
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
    } else if (tile->convention == Convention::roms) {
        leave_out_variables_on(inventory, "xi_coarse");
        leave_out_variables_on(inventory, "eta_coarse");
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
