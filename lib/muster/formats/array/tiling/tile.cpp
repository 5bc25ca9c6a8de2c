#include <muster/formats/array/tiling/tile.hpp>

#include <muster/array/conventions/time_units.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/array/gridded/marks.hpp>
#include <muster/formats/array/gridded/paths.hpp>

namespace muster::formats::tiling {
namespace {

using gridded::group_of;
using gridded::leaf_of;

std::string_view last_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

bool is_coordinate(const FileParts& file, const Part& part) {
    const array::Variable& variable = *part.variable;
    return !part.steps && variable.axis_names.size() == 1 &&
           (variable.axis_names.front() == last_name(part.name()) ||
            (!file.is_netcdf && find_attribute(variable.attributes, marks::scale) != nullptr));
}

bool tells_when(const FileParts& file, const Part& part) {
    const std::vector<array::Attribute>& attributes = part.variable->attributes;
    const std::string name = lower_case(last_name(part.name()));
    return name == "time" || name == "t" || name.ends_with("ocean_time") ||
           last_name(part.name()) == text_attribute(*file.attributes, array::step_axis_attribute) ||
           array::is_time_units(text_attribute(attributes, "units")) ||
           text_attribute(attributes, "standard_name") == "time" || text_attribute(attributes, "axis") == "T";
}

}  // namespace

Tile::Tile(FileParts& parts) : file(&parts) {
    for (Part& part : parts.parts) {
        if (is_coordinate(parts, part)) {
            coordinates.emplace(part.name(), &part);
        }
        for (const std::string_view key : {"bounds", "climatology"}) {
            if (const std::string_view name = text_attribute(part.variable->attributes, key); !name.empty()) {
                bounds_names_.insert(last_name(name));
            }
        }
    }
}

Part* Tile::coordinate_of(const Part& part, std::size_t axis) const {
    const auto find = [&](std::string_view path) {
        const auto found = coordinates.find(path);
        return found == coordinates.end() ? nullptr : found->second;
    };
    if (coordinates.empty() || part.variable->axis_names.empty()) {
        return nullptr;
    }
    if (Part* itself = find(part.name())) {
        return itself;
    }
    const std::string& name = part.variable->axis_names[axis];
    if (!file->is_netcdf) {
        for (const marks::AxisFact& fact : marks::parse_axes(text_attribute(part.variable->attributes, marks::axes))) {
            if (Part* scale = fact.axis == axis && fact.word == "scale" ? find(fact.value) : nullptr) {
                return scale;
            }
        }
    }
    Part* found = nullptr;
    static_cast<void>(gridded::nearest_group(group_of(part.name()), [&](const std::string& group) {
        found = find(gridded::path_in(group, name));
        return found != nullptr;
    }));
    return found;
}

const Part* Tile::bounds_of(const Part& coordinate) const {
    const std::string_view name = text_attribute(coordinate.variable->attributes, "bounds");
    const auto found =
        std::ranges::find(file->parts, gridded::path_in(group_of(coordinate.name()), leaf_of(name)), &Part::name);
    const bool fits = found != file->parts.end() && !found->steps && !found->variable->type.is_text() &&
                      found->box.shape == array::Coords{coordinate.box.shape.front(), 2};
    return fits ? &*found : nullptr;
}

bool Tile::is_bounds(const Part& part) const {
    return bounds_names_.contains(last_name(part.name())) || part.name().ends_with("_bnds") ||
           part.name().ends_with("_bounds");
}

std::vector<Tile> tiles_of(std::span<FileParts> files) { return {files.begin(), files.end()}; }

Bytes cells_of(const Part& part) {
    Bytes cells;
    if (!part.box.empty()) {
        part.read(0, array::View::in(cells, part.variable->type.size, part.box), {.wanted = &part.box});
    }
    return cells;
}

bool name_axes(std::span<FileParts> files, const std::vector<std::string>& names) {
    using Definition = std::shared_ptr<const array::Variable>;
    std::map<Definition, Definition> named;
    bool is_used = false;
    for (FileParts& file : files) {
        for (Part& part : file.parts) {
            const array::Variable& variable = *part.variable;
            const bool is_list = variable.axes == 1 && std::ranges::count(names, last_name(part.name())) > 0;
            if (!variable.axis_names.empty() || (variable.axes != names.size() && !is_list)) {
                continue;
            }
            is_used |= variable.axes == names.size();
            Definition& renamed = named[part.variable];
            if (!renamed) {
                array::Variable copy = variable;
                copy.axis_names = is_list ? std::vector{leaf_of(part.name())} : names;
                renamed = std::make_shared<const array::Variable>(std::move(copy));
            }
            part.variable = renamed;
        }
    }
    return is_used;
}

void give_scalars_to_rank(FileParts& file) {
    std::set<std::string_view> coordinates;
    for (const Part& part : file.parts) {
        for (const std::string_view name : split(text_attribute(part.variable->attributes, "coordinates"), " ,")) {
            coordinates.insert(last_name(name));
        }
    }
    for (Part& part : file.parts) {
        part.is_placed |=
            part.shape.empty() && !coordinates.contains(last_name(part.name())) && !tells_when(file, part);
    }
}

}  // namespace muster::formats::tiling
