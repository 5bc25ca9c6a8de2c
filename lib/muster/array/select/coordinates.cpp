#include <muster/array/select/coordinates.hpp>

#include <muster/array/numbers.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>

namespace muster::array {

std::optional<std::size_t> time_coordinate_of(const Dataset& dataset, std::size_t number) {
    if (const std::optional<std::size_t> time = dataset.join().time_variable_of(number)) {
        return time;
    }
    // One without units is known by its name alone.
    const Variable& variable = dataset.variables()[number];
    const std::string_view axis = text_attribute(dataset.attributes(), step_axis_attribute);
    for (const std::string_view name :
         std::array<std::string_view, 7>{axis, "time", "Time", "t", "ocean_time", "scrum_time", "XTIME"}) {
        const std::optional<std::size_t> found = find_near(dataset, variable.name, name);
        if (found && !variable.constant && !dataset.variables()[*found].constant &&
            dataset.variables()[*found].axes == 0) {
            return found;
        }
    }
    return std::nullopt;
}

Coords first_shape(const Dataset& dataset, std::size_t number) {
    const std::vector<Step> steps = dataset.steps_of(number);
    if (steps.empty()) {
        return {};
    }
    const Holding holding = dataset.join().holdings(number, steps.front()).front();
    return holding.source->field(holding.variable, holding.step).shape;
}

std::optional<std::size_t> find_near(const Dataset& dataset, std::string_view variable, std::string_view name) {
    std::optional<std::size_t> found;
    for (std::string_view group = bare_name(variable); !found && !group.empty();) {
        const std::size_t slash = group.rfind('/');
        group = slash == std::string_view::npos ? "" : group.substr(0, slash);
        found = dataset.find(fmt::format("{}/{}", group, name));
    }
    return found;
}

std::optional<Coordinate> as_coordinate(const Dataset& dataset, std::size_t candidate, std::size_t described) {
    const Variable& own = dataset.variables()[candidate];
    const Variable& other = dataset.variables()[described];
    if (own.local || (other.local && own.axes > 0)) {
        return std::nullopt;
    }
    Coordinate coordinate{.number = candidate};
    const auto match = [&](const auto& keys, const auto& others) {
        for (const auto& key : keys) {
            if (std::ranges::count(others, key) == 1) {
                coordinate.axes.push_back(std::ranges::find(others, key) - others.begin());
            }
        }
    };
    if (!own.axis_names.empty() && !other.axis_names.empty()) {
        match(own.axis_names, other.axis_names);
    } else if (own.axes == 1 && std::ranges::count(other.axis_names, bare_name(own.name)) == 1) {
        match(std::array{bare_name(own.name)}, other.axis_names);
    } else if (own.axes > 0) {
        match(first_shape(dataset, candidate), first_shape(dataset, described));
    }
    return coordinate.axes.size() == own.axes ? std::optional(coordinate) : std::nullopt;
}

std::vector<Coordinate> coordinates_of(const Dataset& dataset, std::size_t described) {
    const Variable& variable = dataset.variables()[described];
    std::vector<std::optional<std::size_t>> candidates{time_coordinate_of(dataset, described)};
    for (const std::string& axis : variable.axis_names) {
        candidates.push_back(find_near(dataset, variable.name, axis));
    }
    for (const std::string_view name : split(text_attribute(variable.attributes, "coordinates"), " ,")) {
        candidates.push_back(find_near(dataset, variable.name, name));
    }
    std::vector<Coordinate> coordinates;
    for (const std::optional<std::size_t> candidate : candidates) {
        if (candidate && candidate != described &&
            std::ranges::count(coordinates, *candidate, &Coordinate::number) == 0) {
            if (std::optional<Coordinate> coordinate = as_coordinate(dataset, *candidate, described)) {
                coordinates.push_back(std::move(*coordinate));
            }
        }
    }
    return coordinates;
}

CoordinateReader::CoordinateReader(const Dataset& dataset, Coordinate coordinate)
    : dataset_(&dataset), coordinate_(std::move(coordinate)), cache_(dataset.context()) {}

std::shared_ptr<const CoordinateReader::Plan> CoordinateReader::plan_for(const Assembly& described) {
    const Variable& variable = dataset_->variables()[coordinate_.number];
    const std::pair key(variable.constant ? no_step : described.joined().step, described.joined().shape);
    const std::scoped_lock lock(mutex_);
    if (plan_ && key == key_) {
        return plan_;
    }
    auto plan = std::make_shared<Plan>(
        Plan{.choice = {.number = coordinate_.number, .variable = variable, .only_real_values = true}});
    dataset_->join().require_one_meaning(coordinate_.number);
    const Region& region = described.region();
    Coords shape;
    for (const std::size_t axis : coordinate_.axes) {
        const std::int64_t last = region.source_index(axis, region.window().end(axis) - 1);
        const std::int64_t stop = region.stride(axis) > 0 ? last + 1 : last - 1;
        plan->choice.subscripts.push_back({.start = region.source_index(axis, region.window().origin[axis]),
                                           .stop = stop < 0 ? std::nullopt : std::optional(stop),
                                           .stride = region.stride(axis)});
        if (axis == region.wrapped_axis()) {
            plan->choice.subscripts.back() = described.choice().subscripts[axis];
        }
        shape.push_back(described.joined().shape[axis]);
    }
    for (JoinedField& part : join_fields(*dataset_, plan->choice, key.first)) {
        if (part.shape != shape) {
            fail(Fault::conflict, "{}: {} has the shape {}, so it is no coordinate of '{}'", dataset_->name(),
                 describe(variable, key.first), to_text(part.shape), described.choice().variable.name);
        }
        part.window = Box::whole(shape);
        plan->assembly.emplace(*dataset_, plan->choice, std::move(part));
        if (!dataset_->join().options().accepts_missing()) {
            plan->assembly->refuse_unstated_holes();
        }
    }
    key_ = key;
    return plan_ = std::move(plan);
}

std::unique_ptr<CoordinateReader::Values> CoordinateReader::read(const Assembly& described, const Box& box) {
    const std::shared_ptr<const Plan> plan = plan_for(described);
    if (!plan->assembly) {
        return nullptr;
    }
    Box own = plan->assembly->region().window();
    for (std::size_t i = 0; i < own.axes(); ++i) {
        const std::size_t axis = coordinate_.axes[i];
        own.origin[i] += box.origin[axis] - described.region().window().origin[axis];
        own.shape[i] = box.shape[axis];
    }
    auto values = std::make_unique<Values>(Values{.type = plan->assembly->type()});
    const View cells = View::in(values->elements, values->type.size, own);
    plan->assembly->read(cells, cache_);
    values->view = {cells.data, cells.element_size, box, Coords(box.axes(), 0)};
    for (std::size_t i = 0; i < own.axes(); ++i) {
        values->view.strides[coordinate_.axes[i]] += cells.strides[i];
    }
    return values;
}

}  // namespace muster::array
