#include <muster/formats/array/xdmf/grids.hpp>

#include <muster/array/copy/transfer.hpp>
#include <muster/array/numbers.hpp>
#include <muster/array/select/companions.hpp>
#include <muster/array/select/coordinate_cells.hpp>
#include <muster/base/digest.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/memory/ledger.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/array/gridded/marks.hpp>

#include <cmath>

namespace muster::formats::xdmf {
namespace {

using array::Role;

// Of a coordinate on two axes. Longitude stands for x, and latitude for y.
Role direction_of(const array::Variable& variable) {
    if (const Role role = array::role_of(variable); role != Role::plain) {
        return role;
    }
    const std::string_view stated = array::text_attribute(variable.attributes, "axis");
    const std::string name = lower_case(stated.empty() ? gridded::leaf_of(variable.name) : stated);
    const auto is = [&](const std::string& letter) {
        return name == letter || name == letter + 'c' || name.starts_with(letter + '_');
    };
    if (is("x")) {
        return Role::longitude;
    }
    return is("y") ? Role::latitude : Role::plain;
}

// Such as the zeros where a model has left out tiles that are all land.
bool has_made_up_cells(const array::Delivery& delivery, const Field& field) {
    const array::Choice& choice = delivery.selection.choices[field.choice];
    return std::ranges::any_of(
        join_fields(delivery.dataset, choice, choice.steps[field.position]).front().contributions,
        [](const array::Contribution& one) { return one.chunk->is_made_up; });
}

std::vector<std::string_view> stated_coordinates(const gridded::Array& array) {
    return array::names_in("coordinates", array::text_attribute(array.attributes, "coordinates"));
}

}  // namespace

array::Coords Grid::shape() const {
    array::Coords lengths;
    std::ranges::transform(axes, std::back_inserter(lengths), &Ruler::length);
    return lengths;
}

bool Grid::is_cubic() const {
    return axes.size() == 3 && !curved && std::ranges::all_of(axes, [&](const Ruler& axis) {
               return !axis.coordinate && axis.first == axes[0].first && axis.distance == axes[0].distance &&
                      axis.distance > 0;
           });
}

bool is_real_number(const array::ElementType& type) { return !type.is_text() && type.kind != array::Kind::complex; }

Buffer<double> numbers_of(const array::Delivery& delivery, const Field& field) {
    const Context& context = delivery.dataset.context();
    const array::Choice& choice = delivery.selection.choices[field.choice];
    const array::Assembly assembly(
        delivery.dataset, choice,
        std::move(join_fields(delivery.dataset, choice, choice.steps[field.position]).front()));
    const array::Box& window = assembly.region().window();
    // Two coordinates are held at once, and one of them also as it is stored.
    if (const std::uint64_t most = largest_whole(context) / (3 * sizeof(double));
        std::cmp_greater(array::volume(window.shape), most)) {
        throw Error(Fault::limit,
                    fmt::format("the coordinate '{}' is past XDMF's limit of {} cells for this --memory",
                                choice.variable.name, most),
                    "raise --memory, or --exclude it");
    }
    Bytes cells;
    array::TileCache cache(context);
    array::read_in_parallel(context, assembly, array::View::in(cells, assembly.type().size, window), cache);
    Buffer<double> numbers;
    array::append_numbers(array::number_type_of(choice.variable), cells, array::fill_values(choice.variable), numbers);
    const array::Packing packing = array::Packing::of(choice.variable);
    for (double& number : numbers) {
        number = number * packing.scale + packing.offset;
    }
    return numbers;
}

GridFinder::GridFinder(const array::Delivery& delivery, const gridded::Plan& plan)
    : delivery_(&delivery),
      plan_(&plan),
      spacing_(delivery.layout.spacing, "--spacing"),
      origin_(delivery.layout.origin, "--origin") {
    if (spacing_.has(0)) {
        fail(Fault::usage, "--spacing: cannot be 0");
    }
    for (std::size_t i = 0; i < plan.slots.size(); ++i) {
        const array::Variable& variable = delivery.selection.choices[i].variable;
        if (!plan.slots[i].empty() && !variable.local && is_real_number(variable.type)) {
            choices_.emplace(array::bare_name(variable.name), i);
        }
    }
}

const gridded::Array& GridFinder::array_of(const Field& field) const {
    return plan_->arrays[plan_->slots[field.choice][field.position].array];
}

std::optional<std::size_t> GridFinder::choice_near(const gridded::Array& array, std::string_view name) const {
    const std::string path(array::bare_name(name));
    const auto home = gridded::nearest_group(
        name.starts_with('/') ? "" : gridded::group_of(array.path),
        [&](const std::string& group) { return choices_.contains(gridded::path_in(group, path)); });
    return home ? std::optional(choices_.at(gridded::path_in(*home, path))) : std::nullopt;
}

std::optional<Field> GridFinder::along(std::size_t choice, array::Step step,
                                       std::span<const gridded::Axis> axes) const {
    const std::vector<array::Step>& steps = delivery_->selection.choices[choice].steps;
    const std::size_t up_to_it = std::ranges::upper_bound(steps, step) - steps.begin();
    const Field field{choice, std::max<std::size_t>(up_to_it, 1) - 1};
    const auto are_alike = [](const gridded::Axis& a, const gridded::Axis& b) {
        return std::tie(a.length, a.start, a.stride, a.whole) == std::tie(b.length, b.start, b.stride, b.whole) &&
               (a.name == b.name || a.name.empty() || b.name.empty());
    };
    return std::ranges::equal(array_of(field).own_axes(), axes, are_alike) ? std::optional(field) : std::nullopt;
}

void GridFinder::note_once(const std::string& text) {
    if (notes_.insert(text).second) {
        delivery_->dataset.context().note(text);
    }
}

const GridFinder::Survey& GridFinder::survey(const Field& field) {
    if (const auto known = surveys_.find(field); known != surveys_.end()) {
        return known->second;
    }
    const std::string& name = delivery_->selection.choices[field.choice].variable.name;
    const Buffer<double> numbers = numbers_of(*delivery_, field);
    Digest digest;
    digest.add({reinterpret_cast<const std::uint8_t*>(numbers.data()), numbers.size() * sizeof(double)});
    const Survey found{.first = firsts_.try_emplace({field.choice, digest.value()}, field).first->second,
                       .is_usable = !has_made_up_cells(*delivery_, field) &&
                                    std::ranges::all_of(numbers, [](double one) { return std::isfinite(one); })};
    if (!found.is_usable) {
        note_once(
            fmt::format("the coordinate '{}' has missing values, so it does not place the cells for viewers", name));
    } else if (array_of(field).own_axes().size() == 1 && !std::ranges::is_sorted(numbers) &&
               !std::ranges::is_sorted(numbers, std::greater())) {
        note_once(fmt::format("the coordinate '{}' neither rises nor falls, so viewers show its grid folded", name));
    }
    return surveys_.emplace(field, found).first->second;
}

std::optional<Field> GridFinder::coordinate_of(const gridded::Array& array, array::Step step, std::size_t axis) {
    const std::span<const gridded::Axis> own = array.own_axes().subspan(axis, 1);
    std::vector<std::string> names;
    for (const marks::AxisFact& fact : marks::parse_axes(array::text_attribute(array.attributes, marks::axes))) {
        if (fact.axis == axis && fact.word == "scale") {
            names.push_back('/' + fact.value);
        }
    }
    names.push_back(own.front().name);
    const std::size_t of_this_axis = names.size();
    for (const std::string_view name : stated_coordinates(array)) {
        names.emplace_back(name);
    }
    for (std::size_t i = 0; i < names.size(); ++i) {
        const std::optional<std::size_t> choice = choice_near(array, names[i]);
        const std::optional<Field> field = choice ? along(*choice, step, own) : std::nullopt;
        if (!field) {
            continue;
        }
        const bool names_axis = !own.front().name.empty() && array_of(*field).axes.back().name == own.front().name;
        const bool is_only_fit = std::ranges::count(array.own_axes(), own.front().whole, &gridded::Axis::whole) == 1;
        if ((i < of_this_axis || names_axis || is_only_fit) && survey(*field).is_usable) {
            return survey(*field).first;
        }
    }
    return std::nullopt;
}

std::optional<std::pair<Field, Field>> GridFinder::curves_of(const gridded::Array& array, array::Step step) {
    std::map<Role, Field> found;
    for (const std::string_view name : stated_coordinates(array)) {
        const std::optional<std::size_t> choice = choice_near(array, name);
        if (const auto field = choice ? along(*choice, step, array.own_axes().last(2)) : std::nullopt) {
            found.emplace(direction_of(delivery_->selection.choices[*choice].variable), *field);
        }
    }
    if (!found.contains(Role::longitude) || !found.contains(Role::latitude)) {
        return std::nullopt;
    }
    const Survey& x = survey(found[Role::longitude]);
    const Survey& y = survey(found[Role::latitude]);
    return x.is_usable && y.is_usable ? std::optional(std::pair(x.first, y.first)) : std::nullopt;
}

Grid GridFinder::grid_of(const Field& field) {
    const array::Choice& choice = delivery_->selection.choices[field.choice];
    const array::Step step = choice.steps[field.position];
    const gridded::Array& array = array_of(field);
    std::vector<std::size_t> kept;
    Grid grid;
    for (std::size_t axis = 0; axis < choice.variable.axes; ++axis) {
        if (gridded::keeps_axis(choice, axis)) {
            grid.axes.push_back({.length = array.own_axes()[kept.size()].length,
                                 .coordinate = coordinate_of(array, step, kept.size())});
            kept.push_back(axis);
        }
    }
    const std::size_t y = kept.size() - 2;
    if (!grid.axes[y].coordinate || !grid.axes.back().coordinate) {
        grid.curved = curves_of(array, step);
    }
    for (std::size_t axis = 0; axis < kept.size(); ++axis) {
        Ruler& ruler = grid.axes[axis];
        if (grid.curved && axis >= y) {
            ruler.coordinate.reset();
        } else if (!ruler.coordinate) {
            // A region stays where it was in the whole.
            const gridded::Axis& cut = array.own_axes()[axis];
            const double spacing = spacing_.number_for(choice, kept, axis).value_or(1);
            ruler.first = origin_.number_for(choice, kept, axis).value_or(0) + spacing * static_cast<double>(cut.start);
            ruler.distance = spacing * static_cast<double>(cut.stride);
        }
    }
    return grid;
}

void GridFinder::check_options() const {
    spacing_.check_use(delivery_->dataset.context());
    origin_.check_use(delivery_->dataset.context());
}

}  // namespace muster::formats::xdmf
