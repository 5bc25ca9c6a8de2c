#include <muster/array/select/coordinate_cells.hpp>

#include <muster/array/grid.hpp>
#include <muster/array/numbers.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>

#include <fmt/ranges.h>

namespace muster::array {

Role role_named(std::string_view name) {
    const std::string word = lower_case(name);
    if (word == "lat" || word == "latitude") {
        return Role::latitude;
    }
    return word == "lon" || word == "long" || word == "longitude" ? Role::longitude : Role::plain;
}

// CF spells the units degrees_north, degree_N, degreesN and so on. NEMO's meshes give none.
Role role_of(const Variable& variable) {
    const std::string units = lower_case(text_attribute(variable.attributes, "units"));
    const bool is_angle = units.starts_with("degree");
    const std::string_view name = bare_name(variable.name);
    // Many files say only "degrees", or nothing.
    if (units.empty() || units == "degrees" || units == "degree") {
        const Role stated = role_named(text_attribute(variable.attributes, "standard_name"));
        if (const Role role = stated != Role::plain ? stated : role_named(split(name, "/").back());
            role != Role::plain) {
            return role;
        }
    }
    if ((is_angle && (units.ends_with("north") || units.ends_with("_n") || units.ends_with("sn"))) ||
        name == "nav_lat") {
        return Role::latitude;
    }
    return (is_angle && (units.ends_with("east") || units.ends_with("_e") || units.ends_with("se"))) ||
                   name == "nav_lon"
               ? Role::longitude
               : Role::plain;
}

Coordinate find_coordinate(const Dataset& dataset, std::size_t number, std::string_view name, bool with_partner) {
    const auto variable_of = [&](const Coordinate& coordinate) -> const Variable& {
        return dataset.variables()[coordinate.number];
    };
    std::vector<Coordinate> known = coordinates_of(dataset, number);
    std::erase_if(known, [](const Coordinate& coordinate) { return coordinate.axes.empty(); });
    std::ranges::stable_sort(
        known, {}, [&](const Coordinate& coordinate) { return (coordinate.axes.size() > 1) != with_partner; });
    for (std::size_t other = 0; other < dataset.variables().size(); ++other) {
        const Variable& variable = dataset.variables()[other];
        if (variable.axes > 0 && (role_of(variable) != Role::plain || split(variable.name, "/").back() == name)) {
            if (std::optional<Coordinate> coordinate = as_coordinate(dataset, other, number)) {
                known.push_back(std::move(*coordinate));
            }
        }
    }
    auto found =
        std::ranges::find(known, name, [&](const Coordinate& c) { return split(variable_of(c).name, "/").back(); });
    if (found == known.end() && role_named(name) != Role::plain) {
        found =
            std::ranges::find(known, role_named(name), [&](const Coordinate& c) { return role_of(variable_of(c)); });
    }
    if (found == known.end() || variable_of(*found).type.is_text()) {
        std::set<std::string_view> names;
        std::ranges::transform(known, std::inserter(names, names.end()),
                               [&](const Coordinate& c) { return bare_name(variable_of(c).name); });
        throw Error(
            Fault::usage,
            fmt::format("{}: '{}' has no coordinate '{}'", dataset.name(), dataset.variables()[number].name, name),
            names.empty()
                ? "select by index, as in AXIS=3"
                : fmt::format("--time or --step chooses a time; its other coordinates are {}", fmt::join(names, ", ")));
    }
    return *found;
}

CoordinateCells::CoordinateCells(const Assembly& described, std::span<const Target> targets)
    : described_(&described), targets_(targets), plane_(described.region().window()) {
    for (std::size_t axis = 0; axis < plane_.axes(); ++axis) {
        plane_.shape[axis] = std::ranges::count(targets[0].coordinate.axes, axis) > 0 ? plane_.shape[axis] : 1;
    }
    for (const Target& target : targets) {
        readers_.push_back(std::make_unique<CoordinateReader>(described.dataset(), target.coordinate));
    }
}

void CoordinateCells::visit(const Box& box, const Visitor& look_at) {
    for_each_cell(box, slab_shape(box.shape, 1 << 18), box,
                  [&](const Box& slab, std::int64_t) { visit_slab(slab, look_at); });
}

void CoordinateCells::visit_slab(const Box& box, const Visitor& look_at) {
    std::vector<Buffer<double>> columns(targets_.size());
    std::vector<Packing> packings;
    for (std::size_t i = 0; i < targets_.size(); ++i) {
        const Variable& variable = described_->dataset().variables()[targets_[i].coordinate.number];
        const auto values = readers_[i]->read(*described_, box);
        if (!values) {
            return;
        }
        Bytes gathered;
        append_numbers(number_type_of(variable), values->view.gather(gathered), fill_values(variable), columns[i]);
        packings.push_back(Packing::of(variable));
    }
    Coords index = box.origin;
    Point point(targets_.size());
    std::size_t cell = 0;
    do {
        for (std::size_t i = 0; i < point.size(); ++i) {
            point[i] = columns[i][cell] * packings[i].scale + packings[i].offset;
        }
        look_at(index, point);
        ++cell;
    } while (advance(index, box, box.axes()));
}

}  // namespace muster::array
