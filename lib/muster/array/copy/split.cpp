#include <muster/array/copy/split.hpp>

#include <muster/array/copy/decompositions.hpp>
#include <muster/array/select/region.hpp>
#include <muster/base/fail.hpp>

#include <numeric>
#include <set>

namespace muster::array {
namespace {

constexpr std::int64_t most_parts = std::int64_t{1} << 20U;

Box window_of(const Dataset& dataset, const Choice& choice, Decompositions& decompositions) {
    if (!choice.subscripts.empty()) {
        throw Error(Fault::usage, fmt::format("'{}': a region cannot be split", choice.variable.name),
                    "pipe 'muster array extract' into 'muster array split -'");
    }
    std::optional<Box> window;
    for (const Step step : choice.variable.local || choice.variable.axes == 0 ? std::vector<Step>() : choice.steps) {
        JoinedField field = std::move(join_fields(dataset, choice, step).front());
        const Box own = Region(choice, field).window();
        decompositions.add(choice.number, std::move(field));
        if (window.value_or(own) != own) {
            throw Error(Fault::limit,
                        fmt::format("{}: {} changes its shape", dataset.name(), describe(choice.variable, step)),
                        "split one step at a time with --step, or leave it out with --exclude");
        }
        window = own;
    }
    return window.value_or(Box());
}

}  // namespace

Splitter::Splitter(const Dataset& dataset, const Selection& selection, Coords grid, Order grid_order, AxisCuts given)
    : selection_(&selection), grid_(std::move(grid)), grid_order_(grid_order), given_(std::move(given)) {
    if (!fits(grid_, 1) || parts() > most_parts) {
        fail(Fault::limit, "--grid {}: there may be {} parts", to_text(grid_), most_parts);
    }
    const auto decompositions = std::make_shared<Decompositions>(dataset);
    finder_ = decompositions;
    for (const Choice& choice : selection.choices) {
        cuts_.push_back({.window = window_of(dataset, choice, *decompositions)});
        cuts_.back().grid_axes.resize(cuts_.back().window.axes());
    }
    cut_by_name(given_.empty() ? choose_axes(dataset) : given_axes(dataset));
}

Splitter::Places Splitter::given_axes(const Dataset& dataset) const {
    Places places;
    for (std::size_t i = 0; i < cuts_.size(); ++i) {
        const Variable& variable = selection_->choices[i].variable;
        const Coords& shape = cuts_[i].window.shape;
        std::set<std::size_t> grid_axes;
        for (std::size_t axis = 0; axis < std::min(variable.axis_names.size(), shape.size()); ++axis) {
            const auto cut = given_.find(variable.axis_names[axis]);
            if (cut == given_.end()) {
                continue;
            }
            if (cut->second.blocks.back().second != shape[axis] || !grid_axes.insert(cut->second.grid_axis).second) {
                throw Error(Fault::usage,
                            fmt::format("{}: '{}' does not lie on the grid of the other variables", dataset.name(),
                                        variable.name),
                            "--exclude leaves it out");
            }
            places[cut->first] = cut->second.grid_axis;
        }
    }
    return places;
}

bool Splitter::cuts(std::size_t variable) const {
    const auto choice = std::ranges::find(selection_->choices, variable, &Choice::number);
    return std::ranges::any_of(cuts_[choice - selection_->choices.begin()].grid_axes,
                               [&](const std::optional<std::size_t>& axis) { return axis && grid_[*axis] > 1; });
}

Splitter::Places Splitter::choose_axes(const Dataset& dataset) {
    std::vector<std::size_t> by_size(cuts_.size());
    std::iota(by_size.begin(), by_size.end(), 0);
    std::erase_if(by_size, [&](std::size_t i) { return cuts_[i].window.axes() < grid_.size(); });
    std::ranges::stable_sort(by_size, std::greater(), [&](std::size_t i) { return volume(cuts_[i].window.shape); });
    if (by_size.empty()) {
        fail(Fault::usage, "{}: --grid gives {} axes, and no variable has so many", dataset.name(), grid_.size());
    }
    // A name keeps its first place, or none. New ones are those of staggered grids, which are about as long.
    Places places;
    const Coords& largest = cuts_[by_size.front()].window.shape;
    for (const std::size_t i : by_size) {
        const std::vector<std::string>& names = selection_->choices[i].variable.axis_names;
        const Coords& shape = cuts_[i].window.shape;
        for (std::size_t axis = 0; axis < shape.size(); ++axis) {
            const std::size_t from_end = shape.size() - axis;
            const auto place = from_end <= grid_.size() ? std::optional(grid_.size() - from_end) : std::nullopt;
            if (place && i == by_size.front() && shape[axis] < grid_[*place]) {
                fail(Fault::usage, "{}: '{}' is {}, too small for --grid {}", dataset.name(),
                     selection_->choices[i].variable.name, to_text(shape), to_text(grid_));
            }
            if (names.empty() || names[axis].empty()) {
                cuts_[i].grid_axes[axis] = place && shape[axis] >= grid_[*place] ? place : std::nullopt;
            } else {
                const bool is_alike = place && std::abs(shape[axis] - largest[largest.size() - from_end]) <= 2 &&
                                      shape[axis] >= grid_[*place];
                places.try_emplace(names[axis], is_alike ? place : std::nullopt);
            }
        }
    }
    return places;
}

void Splitter::cut_by_name(Places places) {
    for (std::size_t i = 0; i < cuts_.size(); ++i) {
        const std::vector<std::string>& names = selection_->choices[i].variable.axis_names;
        std::vector<std::optional<std::size_t>>& axes = cuts_[i].grid_axes;
        for (std::size_t axis = 0; axis < std::min(names.size(), axes.size()); ++axis) {
            // Cut twice along one axis of the grid, the parts would hold only its diagonal.
            if (const auto place = places[names[axis]]; place && std::ranges::count(axes, place) == 0) {
                axes[axis] = place;
            }
        }
    }
}

Selection Splitter::part(std::int64_t rank) const {
    Selection part{.steps = selection_->steps, .single_step = selection_->single_step};
    Coords block(grid_.size());
    for (std::int64_t rest = rank, done = 0; done < std::ssize(grid_); ++done) {
        const std::size_t axis = grid_order_ == Order::c ? grid_.size() - 1 - done : done;
        block[axis] = rest % grid_[axis];
        rest /= grid_[axis];
    }
    for (std::size_t i = 0; i < cuts_.size(); ++i) {
        if (selection_->choices[i].variable.local && rank > 0) {
            continue;
        }
        Choice& choice = part.choices.emplace_back(selection_->choices[i]);
        choice.finder = finder_;
        const Box& window = cuts_[i].window;
        for (const std::optional<std::size_t> grid_axis : cuts_[i].grid_axes) {
            const std::size_t axis = choice.subscripts.size();
            const std::int64_t count = grid_axis ? grid_[*grid_axis] : 1;
            const std::int64_t own = grid_axis ? block[*grid_axis] : 0;
            const auto edge = [&, length = window.shape[axis], origin = window.origin[axis]](std::int64_t number) {
                return origin + length / count * number + std::min(number, length % count);
            };
            if (grid_axis && !given_.empty()) {
                const auto [start, stop] = given_.at(choice.variable.axis_names[axis]).blocks[own];
                choice.subscripts.push_back({.start = edge(0) + start, .stop = edge(0) + stop});
            } else {
                choice.subscripts.push_back({.start = edge(own), .stop = edge(own + 1)});
            }
        }
    }
    return part;
}

}  // namespace muster::array
