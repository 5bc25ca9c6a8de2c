#include <muster/array/select/nearest.hpp>

#include <muster/array/element_text.hpp>
#include <muster/array/grid.hpp>
#include <muster/array/numbers.hpp>
#include <muster/array/select/coordinates.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>

#include <fmt/ranges.h>

#include <cmath>
#include <numbers>

namespace muster::array {
namespace {

enum class Role : std::uint8_t { plain, latitude, longitude };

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
    if ((is_angle && (units.ends_with("north") || units.ends_with("_n") || units.ends_with("sn"))) ||
        name == "nav_lat") {
        return Role::latitude;
    }
    return (is_angle && (units.ends_with("east") || units.ends_with("_e") || units.ends_with("se"))) ||
                   name == "nav_lon"
               ? Role::longitude
               : Role::plain;
}

struct Target {
    Coordinate coordinate;
    double value;
    Role role;
};

// `with_partner`: both latitude and longitude are asked for, so a curved grid's own coordinates can serve.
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
            names.empty() ? "select by index, as in AXIS=3"
                          : fmt::format("--step chooses a time; its other coordinates are {}", fmt::join(names, ", ")));
    }
    return *found;
}

// Finds the cell that is nearest to the targets, which all lie along the same axes.
class Search {
public:
    Search(const Dataset& dataset, const Assembly& described, std::span<const Target> targets)
        : dataset_(&dataset), described_(&described), targets_(targets), plane_(described.region().window()) {
        for (std::size_t axis = 0; axis < plane_.axes(); ++axis) {
            plane_.shape[axis] = std::ranges::count(targets[0].coordinate.axes, axis) > 0 ? plane_.shape[axis] : 1;
        }
        for (const Target& target : targets) {
            readers_.push_back(std::make_unique<CoordinateReader>(dataset, target.coordinate));
            wanted_.push_back(target.value);
        }
    }

    Coords run() {
        double least = HUGE_VAL;
        Coords best;
        Point at_best;
        const auto look_at = [&](const Coords& index, const Point& point) {
            if (const double gap = distance(point, wanted_); gap < least) {
                least = gap;
                best = index;
                at_best = point;
            }
        };
        for_each_cell(plane_, slab_shape(plane_.shape, 1 << 18), plane_,
                      [&](const Box& slab, std::int64_t) { visit(slab, look_at); });
        if (best.empty()) {
            fail(Fault::usage, "{}: there is no cell at {}", dataset_->name(), text_of(wanted_));
        }
        double spacing = 0;
        Box around{best, Coords(best.size(), 3)};
        std::ranges::for_each(around.origin, [](std::int64_t& index) { --index; });
        visit(intersection(around, plane_),
              [&](const Coords&, const Point& point) { spacing = std::fmax(spacing, distance(point, at_best)); });
        if (least > spacing && spacing > 0) {
            fail(Fault::usage, "{}: {} lies outside the grid; the nearest cell is at {}", dataset_->name(),
                 text_of(wanted_), text_of(at_best));
        }
        dataset_->context().note(fmt::format("the nearest cell is at {}", text_of(at_best)));
        return best;
    }

private:
    using Point = std::vector<double>;

    void visit(const Box& box, const std::function<void(const Coords&, const Point&)>& look_at) {
        std::vector<Buffer<double>> columns(targets_.size());
        std::vector<Packing> packings;
        for (std::size_t i = 0; i < targets_.size(); ++i) {
            const Variable& variable = dataset_->variables()[targets_[i].coordinate.number];
            const auto values = readers_[i]->read(*described_, box);
            if (!values) {
                return;
            }
            Bytes gathered;
            append_numbers(values->type, values->view.gather(gathered), fill_values(variable), columns[i]);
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

    // Longitudes wrap, and lie closer together towards the poles.
    [[nodiscard]] double distance(const Point& a, const Point& b) const {
        constexpr double radian = std::numbers::pi / 180;
        const auto latitude =
            static_cast<std::size_t>(std::ranges::find(targets_, Role::latitude, &Target::role) - targets_.begin());
        double sum = 0;
        for (std::size_t i = 0; i < a.size(); ++i) {
            double gap = a[i] - b[i];
            if (targets_[i].role == Role::longitude) {
                gap = std::remainder(gap, 360);
                gap *= latitude < a.size()
                           ? std::sqrt(std::abs(std::cos(a[latitude] * radian) * std::cos(b[latitude] * radian)))
                           : 1;
            }
            sum += gap * gap;
        }
        return std::sqrt(sum);
    }

    [[nodiscard]] std::string text_of(const Point& point) const {
        std::vector<std::string> items;
        for (std::size_t i = 0; i < point.size(); ++i) {
            items.push_back(
                fmt::format("{}={:.7g}", dataset_->variables()[targets_[i].coordinate.number].name, point[i]));
        }
        return fmt::format("{}", fmt::join(items, ", "));
    }

    const Dataset* dataset_;
    const Assembly* described_;
    std::span<const Target> targets_;
    Box plane_;
    Point wanted_;
    std::vector<std::unique_ptr<CoordinateReader>> readers_;
};

}  // namespace

std::string resolve_nearest(const Dataset& dataset, std::size_t number, std::string_view subscripts) {
    const Choice choice{.number = number, .variable = dataset.variables()[number]};
    std::vector<std::string> items;
    std::vector<std::pair<std::string_view, double>> wishes;
    for (const std::string_view item : split(subscripts, ",")) {
        const std::size_t sign = item.find('~');
        if (sign == std::string_view::npos) {
            items.emplace_back(trim(item));
        } else if (const std::optional<Bytes> value = parse_element(item.substr(sign + 1), type_of<double>())) {
            wishes.emplace_back(trim(item.substr(0, sign)), load<double>(value->data()));
        } else {
            fail(Fault::usage, "{}[{}]: '{}' is not a number", choice.variable.name, subscripts,
                 trim(item.substr(sign + 1)));
        }
    }
    std::erase(items, "");
    const bool has_both =
        std::ranges::count_if(wishes, [](const auto& wish) { return role_named(wish.first) != Role::plain; }) > 1;
    std::map<std::vector<std::size_t>, std::vector<Target>> by_axes;
    for (const auto& [name, value] : wishes) {
        const Coordinate coordinate = find_coordinate(dataset, number, name, has_both);
        by_axes[coordinate.axes].push_back({coordinate, value, role_of(dataset.variables()[coordinate.number])});
    }
    const std::vector<Step> steps = dataset.steps_of(number);
    if (steps.empty()) {
        fail(Fault::usage, "{}: '{}' has no values", dataset.name(), choice.variable.name);
    }
    const Assembly described(dataset, choice, std::move(join_fields(dataset, choice, steps.front()).front()));
    for (const auto& [axes, targets] : by_axes) {
        if (targets.size() != axes.size()) {
            fail(Fault::usage, "{}[{}]: '{}' varies along {} axes, so as many such coordinates are needed",
                 choice.variable.name, subscripts, dataset.variables()[targets[0].coordinate.number].name, axes.size());
        }
        const Coords index = Search(dataset, described, targets).run();
        for (const std::size_t axis : axes) {
            items.push_back(fmt::format("#{}={}", axis, index[axis]));
        }
    }
    return fmt::format("{}", fmt::join(items, ","));
}

}  // namespace muster::array
