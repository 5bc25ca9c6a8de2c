#include <muster/array/reduce/weights.hpp>

#include <muster/array/grid.hpp>
#include <muster/array/numbers.hpp>
#include <muster/array/reduce/plain_values.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/base/text/spelling.hpp>

#include <fmt/ranges.h>

#include <cmath>

namespace muster::array {
namespace {

std::size_t find_weight(const Dataset& dataset, const std::string& name) {
    std::vector<std::size_t> found;
    std::vector<std::string> names;
    for (std::size_t number = 0; number < dataset.variables().size(); ++number) {
        names.push_back(dataset.variables()[number].name);
        if (split(names.back(), "/").back() == name) {
            found.push_back(number);
        }
    }
    if (const std::optional<std::size_t> exact = dataset.find(name)) {
        return *exact;
    }
    if (found.size() != 1) {
        throw Error(Fault::usage,
                    fmt::format("{}: --weights: there is {} variable '{}'", dataset.name(),
                                found.empty() ? "no" : "more than one", name),
                    found.empty() ? suggest(name, names, "if another file has it, give that as an input too")
                                  : "give its whole path");
    }
    return found.front();
}

// As in "'area' (y, x)".
std::string with_axes(const Dataset& dataset, std::size_t number) {
    const Variable& variable = dataset.variables()[number];
    return fmt::format("'{}' ({}{})", variable.name, variable.constant || variable.axes == 0 ? "" : "steps, ",
                       variable.axis_names.empty() ? to_text(first_shape(dataset, number))
                                                   : fmt::format("{}", fmt::join(variable.axis_names, ", ")));
}

bool lies_along(const Weight& weight, std::size_t axis) { return std::ranges::count(weight.coordinate.axes, axis) > 0; }

// The cells of `box` that have weights of their own.
Box distinct_cells(const Weight& weight, Box box) {
    for (std::size_t axis = 0; axis < box.axes(); ++axis) {
        box.shape[axis] = lies_along(weight, axis) ? box.shape[axis] : 1;
    }
    return box;
}

std::string_view flaw_of_weight(double weight) {
    if (std::isnan(weight)) {
        return "missing";
    }
    return std::isinf(weight) ? "infinite" : "negative";
}

}  // namespace

WeightChoice::WeightChoice(const Dataset& dataset, const std::vector<std::string>& names,
                           const std::vector<const Choice*>& data)
    : dataset_(&dataset) {
    for (const std::string& name : names) {
        Named weight{.number = find_weight(dataset, name)};
        const Variable& variable = dataset.variables()[weight.number];
        if (variable.type.is_text() || variable.type.kind == Kind::complex || has(weight.number)) {
            fail(Fault::usage, "{}: --weights: '{}' is {}", dataset.name(), variable.name,
                 has(weight.number) ? "given twice" : variable.type.name() + ", and weights are real numbers");
        }
        bool is_used = false;
        for (const Choice* choice : data) {
            if (fit(weight.number, *choice)) {
                is_used = true;
                const std::vector<std::string>& axes = dataset.variables()[choice->number].axis_names;
                weight.grid.insert(axes.begin(), axes.end());
            }
        }
        if (!is_used) {
            throw Error(
                Fault::usage,
                fmt::format(
                    "{}: --weights: {} has axes that {}", dataset.name(), with_axes(dataset, weight.number),
                    data.size() == 1 ? with_axes(dataset, data.front()->number) + " lacks" : "no other variable has"),
                "weights go by the names of their axes, or without names by their lengths");
        }
        named_.push_back(std::move(weight));
    }
}

bool WeightChoice::has(std::size_t variable) const { return std::ranges::count(named_, variable, &Named::number) > 0; }

std::optional<Coordinate> WeightChoice::fit(std::size_t weight, const Choice& choice) const {
    const Variable& variable = dataset_->variables()[weight];
    if (weight == choice.number || (choice.variable.constant && !variable.constant)) {
        return std::nullopt;
    }
    // Lengths tell nothing where several axes have the same. Then the whole shape can, or its end as in NumPy.
    std::optional<Coordinate> coordinate = as_coordinate(*dataset_, weight, choice.number);
    if (coordinate || variable.local || variable.axes < 2 ||
        (!variable.axis_names.empty() && !choice.variable.axis_names.empty())) {
        return coordinate;
    }
    const Coords own = first_shape(*dataset_, weight);
    const Coords other = first_shape(*dataset_, choice.number);
    if (!own.empty() && own.size() <= other.size() && std::equal(own.rbegin(), own.rend(), other.rbegin())) {
        coordinate = {.number = weight};
        for (std::size_t axis = other.size() - own.size(); axis < other.size(); ++axis) {
            coordinate->axes.push_back(axis);
        }
    }
    return coordinate;
}

std::vector<Weight> WeightChoice::fitting(const Choice& choice) const {
    std::vector<Weight> weights;
    for (const Named& weight : named_) {
        if (std::optional<Coordinate> coordinate = has(choice.number) ? std::nullopt : fit(weight.number, choice)) {
            weights.push_back({.coordinate = std::move(*coordinate)});
        }
    }
    return weights;
}

// A weight that does not fit is beside the point only for an axis that it lacks on its own grid too, as the thickness
// of layers is for a mean of the surface.
std::string WeightChoice::lack(const Choice& choice, const std::vector<std::size_t>& axes, bool over_steps) const {
    const std::vector<Weight> own = fitting(choice);
    const std::vector<std::string>& names = dataset_->variables()[choice.number].axis_names;
    const bool weighs_steps = std::ranges::any_of(
        own, [&](const Weight& weight) { return !dataset_->variables()[weight.coordinate.number].constant; });
    for (const Named& weight : named_) {
        const Variable& variable = dataset_->variables()[weight.number];
        const auto is_unweighted = [&](std::size_t axis) {
            return std::ranges::none_of(own, [&](const Weight& one) { return lies_along(one, axis); }) &&
                   (names.empty() || variable.axis_names.empty() || !weight.grid.contains(names[axis]) ||
                    std::ranges::count(variable.axis_names, names[axis]) > 0);
        };
        if (!has(choice.number) && !fit(weight.number, choice) &&
            ((over_steps && !variable.constant && !weighs_steps) || std::ranges::any_of(axes, is_unweighted))) {
            return fmt::format("{} has no weights, since {} has other axes", with_axes(*dataset_, choice.number),
                               with_axes(*dataset_, weight.number));
        }
    }
    return {};
}

void WeightReader::read(const std::vector<Weight>& weights, double least, const Assembly& field, const Box& box,
                        std::span<const double> values, Buffer<double>& product) {
    product.resize(values.size());
    Buffer<double> factors(weights.size() > 1 ? values.size() : 0);
    for (const Weight& weight : weights) {
        const std::shared_ptr<Block> block = find(weight, field, box);
        View spread = View::dense(block->numbers.data(), sizeof(double), block->box);
        for (std::size_t axis = 0; axis < box.axes(); ++axis) {
            spread.strides[axis] = lies_along(weight, axis) ? spread.strides[axis] : 0;
        }
        const std::span<double> own = &weight == weights.data() ? product : factors;
        copy(spread.part(box), View::dense(own.data(), sizeof(double), box));
        const auto is_lacking = [&](std::size_t i) {
            return !(own[i] >= least && own[i] < HUGE_VAL) && !std::isnan(values[i]);
        };
        std::size_t lacking = 0;
        for (std::size_t i = 0; i < values.size(); ++i) {
            lacking += static_cast<std::size_t>(is_lacking(i));
        }
        Coords index = box.origin;
        for (std::size_t i = 0; lacking > 0 && i < values.size(); ++i, advance(index, box, box.axes())) {
            if (is_lacking(i)) {
                throw Error(
                    Fault::conflict,
                    fmt::format("{}: the weight '{}' is {} at [{}], where {} has a value", dataset_->name(),
                                dataset_->variables()[weight.coordinate.number].name, flaw_of_weight(own[i]),
                                fmt::join(field.region().to_source({index, Coords(box.axes(), 1)}).origin, ", "),
                                describe(field.choice().variable, field.joined().step)),
                    std::isfinite(own[i]) ? "a deviation needs weights of 0 or more"
                                          : "a weight of 0 leaves a cell out");
            }
        }
        if (&weight != weights.data()) {
            std::ranges::transform(product, own, product.begin(), std::multiplies());
        }
    }
}

std::shared_ptr<WeightReader::Block> WeightReader::find(const Weight& weight, const Assembly& field, const Box& box) {
    if (dataset_->variables()[weight.coordinate.number].constant) {
        const Region& region = field.region();
        const Box all = distinct_cells(weight, region.window());
        Coords key{static_cast<std::int64_t>(weight.coordinate.number), static_cast<std::int64_t>(all.axes())};
        for (const std::size_t axis : weight.coordinate.axes) {
            key.insert(key.end(), {static_cast<std::int64_t>(axis), field.joined().shape[axis], all.origin[axis],
                                   all.shape[axis], region.source_index(axis, all.origin[axis]), region.stride(axis)});
        }
        const std::scoped_lock lock(kept_mutex_);
        if (const auto found = kept_.find(key); found != kept_.end()) {
            return found->second;
        }
        const auto cells = static_cast<std::uint64_t>(volume(all.shape));
        if (const std::uint64_t room = claim_.spare_room();
            claim_.held() < room && cells <= (room - claim_.held()) / sizeof(double)) {
            claim_.hold(claim_.held() + cells * sizeof(double));
            return kept_.emplace(key, read_block(weight, field, all)).first->second;
        }
    }
    return read_block(weight, field, distinct_cells(weight, box));
}

std::shared_ptr<WeightReader::Block> WeightReader::read_block(const Weight& weight, const Assembly& field,
                                                              const Box& box) {
    if (weight.is_bounds) {
        return read_lengths(weight, field, box);
    }
    const Variable& variable = dataset_->variables()[weight.coordinate.number];
    std::unique_lock lock(readers_mutex_);
    CoordinateReader& reader =
        readers_.try_emplace({weight.coordinate.number, field.choice().number}, *dataset_, weight.coordinate)
            .first->second;
    lock.unlock();
    const auto values = reader.read(field, box);
    if (!values) {
        fail(Fault::conflict, "{}: the weight '{}' is missing for {}", dataset_->name(), variable.name,
             describe(field.choice().variable, field.joined().step));
    }
    auto block = std::make_shared<Block>(Block{.box = box});
    Bytes gathered;
    append_meanings(variable, values->view.gather(gathered), block->numbers);
    return block;
}

std::shared_ptr<WeightReader::Block> WeightReader::read_lengths(const Weight& weight, const Assembly& field,
                                                                const Box& box) const {
    const std::size_t axis = weight.coordinate.axes.front();
    Choice choice{.number = weight.coordinate.number, .variable = dataset_->variables()[weight.coordinate.number]};
    if (!field.choice().subscripts.empty()) {
        choice.subscripts = {field.choice().subscripts[axis], Subscript()};
    }
    const Assembly bounds = plan_field(*dataset_, choice, no_step);
    TileCache cache(dataset_->context());
    Bytes elements;
    bounds.read(View::in(elements, bounds.type().size, {{box.origin[axis], 0}, {box.shape[axis], 2}}), cache);
    Buffer<double> ends;
    append_meanings(choice.variable, elements, ends);
    auto block = std::make_shared<Block>(Block{.box = box});
    for (std::size_t i = 0; i < ends.size(); i += 2) {
        block->numbers.push_back(std::abs(ends[i + 1] - ends[i]));
    }
    return block;
}

}  // namespace muster::array
