#include <muster/formats/array/gridded/plan.hpp>

#include <muster/array/copy/chunk_shape.hpp>
#include <muster/array/join/join.hpp>
#include <muster/array/select/region.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/array/gridded/attributes.hpp>
#include <muster/formats/array/gridded/axes.hpp>
#include <muster/formats/array/gridded/chunks.hpp>
#include <muster/formats/array/gridded/mark_check.hpp>
#include <muster/formats/array/gridded/marks.hpp>
#include <muster/formats/array/gridded/missing_steps.hpp>
#include <muster/formats/array/gridded/quantization.hpp>

namespace muster::formats::gridded {
namespace {

using array::Attribute;
using array::Choice;
using array::Coords;
using array::Step;

// Why the format cannot hold a variable.
struct Refusal : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// What the output has of a variable at one step.
struct Extent {
    std::vector<Axis> axes;
    /// In the whole array, for the pieces of a split.
    Coords offset;
    Coords whole;

    [[nodiscard]] Coords shape() const {
        Coords lengths;
        std::ranges::transform(axes, std::back_inserter(lengths), &Axis::length);
        return lengths;
    }
};

// The same over all its steps.
struct History {
    /// Each with the first of the steps that have it.
    std::vector<std::pair<std::size_t, Extent>> extents;
    std::vector<std::int64_t> cells;
    array::ElementType type;
    std::int64_t ranks = 0;
    bool is_joinable = true;
    /// A rank has several blocks in one step, which its one count does not tell apart.
    bool shares_counts = false;
};

Extent extent_of(const Choice& choice, const array::JoinedField& part, bool is_piece) {
    const array::Region region(choice, part);
    const std::vector<std::string>& names = choice.variable.axis_names;
    Extent extent;
    for (std::size_t axis = 0; axis < choice.variable.axes; ++axis) {
        if (!keeps_axis(choice, axis)) {
            continue;
        }
        extent.axes.push_back({.name = names.empty() ? "" : names[axis],
                               .length = region.window().shape[axis],
                               .start = region.source_index(axis, region.window().origin[axis]),
                               .stride = region.stride(axis),
                               .whole = part.shape[axis]});
        if (is_piece) {
            extent.offset.push_back(region.window().origin[axis]);
            extent.whole.push_back(region.shape()[axis]);
        }
    }
    return extent;
}

// Nothing if the blocks differ in any axis but the first.
std::optional<Extent> joined_extent(const Choice& choice, std::span<const array::JoinedField> blocks) {
    std::optional<Extent> joined;
    std::int64_t rows = 0;
    for (const array::JoinedField& block : blocks) {
        Extent extent = extent_of(choice, block, false);
        const Coords shape = extent.shape();
        const std::int64_t own_rows = shape.empty() ? 1 : (array::volume(shape) > 0 ? shape.front() : 0);
        extent.axes.resize(std::max<std::size_t>(shape.size(), 1));
        extent.axes.front() = {.name = extent.axes.front().name};
        if (rows == 0) {
            joined = std::move(extent);
        } else if (own_rows > 0 && (extent.shape() != joined->shape() || rows > array::max_array_size)) {
            return std::nullopt;
        }
        rows += own_rows;
    }
    if (!joined) {
        joined.emplace().axes.resize(std::max<std::size_t>(choice.variable.axes, 1));
    }
    joined->axes.front().length = joined->axes.front().whole = rows;
    return joined;
}

class Planner {
public:
    Planner(const array::Dataset& dataset, const array::Selection& selection, const PlanOptions& options)
        : dataset_(&dataset),
          context_(&dataset.context()),
          selection_(&selection),
          options_(&options),
          time_axes_(dataset, selection) {}

    Plan run() {
        plan_.groups[""];
        std::set<std::string_view> seen;
        std::vector<std::vector<std::int64_t>> cells;
        for (const Choice& choice : selection_->choices) {
            if (!seen.insert(choice.variable.name).second) {
                throw Error(Fault::usage, fmt::format("'{}' is selected twice", choice.variable.name),
                            "extract each region to a file of its own");
            }
            History history = follow(choice);
            plan_.slots.push_back(add_or_leave_out(choice, history));
            cells.push_back(std::move(history.cells));
        }
        count_cells_before(cells);
        add_groups_of_attributes();
        place_file_attributes(*context_, *options_->attributes, *options_, plan_);
        plan_.has_stated_axis_names = dataset_->join().states_axis_names();
        name_axes(*context_, plan_, options_->rules, step_axis_name(dataset_->attributes()));
        add_history(selection_->history, plan_);
        if (options_->rules.has_coordinates) {
            add_step_coordinates(plan_);
        }
        add_quantization_variable(plan_);
        mark_arrays();
        choose_chunks(*context_, plan_);
        return std::move(plan_);
    }

private:
    [[nodiscard]] History follow(const Choice& choice) const {
        History history{.type = choice.variable.type};
        const array::Join& join = dataset_->join();
        std::optional<Step> lasting;
        for (const Step step : choice.steps) {
            // netCDF tiles are cut alike at all their steps, and there may be thousands of each.
            if (lasting && join.has_same_holders(choice.number, *lasting, step)) {
                history.cells.push_back(history.cells.back());
                continue;
            }
            const bool lasts = !choice.finder && join.has_lasting_fields(choice.number, step);
            lasting = lasts ? std::optional(step) : std::nullopt;
            const std::vector<array::JoinedField> parts = join_fields(*dataset_, choice, step);
            std::int64_t cells = 0;
            for (const array::JoinedField& part : parts) {
                history.type.size = std::max(history.type.size, part.type.size);
                cells = wrapping_add(cells, array::volume(array::Region(choice, part).window().shape));
            }
            std::optional<Extent> extent;
            if (choice.variable.local) {
                extent = joined_extent(choice, parts);
                history.ranks = std::max(history.ranks, extent ? std::ssize(counts_of(choice, parts)) : 0);
                history.shares_counts |=
                    !parts.empty() && parts.front().writer >= 0 &&
                    std::ranges::adjacent_find(parts, {}, &array::JoinedField::writer) != parts.end();
            } else {
                extent = extent_of(choice, parts.front(), options_->identity.writers > 0);
            }
            const auto is_as_before = [&](const Extent& last) {
                return last.shape() == extent->shape() && last.offset == extent->offset && last.whole == extent->whole;
            };
            if (!extent) {
                history.is_joinable = false;
            } else if (history.extents.empty() || !is_as_before(history.extents.back().second)) {
                history.extents.emplace_back(history.cells.size(), std::move(*extent));
            }
            history.cells.push_back(cells);
        }
        return history;
    }

    std::vector<Slot> add_or_leave_out(const Choice& choice, const History& history) {
        if (choice.steps.empty()) {
            context_->omit(fmt::format("'{}' has no values, and so no shape; left out", choice.variable.name));
            return {};
        }
        try {
            return add(choice, history);
        } catch (const Refusal& refusal) {
            const std::string message = fmt::format("{}: {} cannot hold '{}': {}", options_->output,
                                                    options_->rules.title, choice.variable.name, refusal.what());
            if (!context_->lossy) {
                throw Error(Fault::limit, message, "--exclude or --lossy leaves it out; .mar holds it");
            }
            context_->omit(message + "; left out");
            return {};
        }
    }

    std::vector<Slot> add(const Choice& choice, const History& history) {
        if (!options_->rules.holds(history.type)) {
            throw Refusal("it has no type for " + history.type.name());
        }
        if (!history.is_joinable) {
            throw Refusal("its blocks differ in more than their first axis, so they cannot be joined");
        }
        const std::string path(array::bare_name(choice.variable.name));
        const bool changes = history.extents.size() > 1;
        const std::optional<TimeAxes::Padding> padding = changes ? std::nullopt : time_axes_.padding_for(choice);
        const std::vector<Step> no_steps;
        const std::vector<Step>& steps = changes || choice.variable.constant ? no_steps
                                         : padding                           ? padding->steps
                                                                             : choice.steps;
        Array common{.type = history.type,
                     .chunk = chunk_asked_for(choice, !steps.empty()),
                     .fill = padding ? padding->fill : choice.variable.fill,
                     .is_joined = choice.variable.local};
        common.attributes = attributes_of(*context_, choice, common.fill);
        std::ranges::set_difference(steps, choice.steps, std::back_inserter(common.missing_steps));
        std::vector<Array> arrays;
        std::vector<Slot> slots;
        auto extent = history.extents.begin();
        for (std::size_t i = 0; i < choice.steps.size(); ++i) {
            if (extent + 1 != history.extents.end() && extent[1].first == i) {
                ++extent;
            }
            const std::int64_t index = std::ranges::lower_bound(steps, choice.steps[i]) - steps.begin();
            if (i > 0 && !changes) {
                slots.push_back({.array = slots.front().array, .index = index});
                continue;
            }
            slots.push_back({.array = plan_.arrays.size() + arrays.size(), .index = index});
            const std::string name = changes ? fmt::format("{}.step{}", path, choice.steps[i]) : path;
            arrays.push_back(shaped(common, name, extent->second, steps));
            if (choice.variable.local) {
                const Extent ranks{
                    .axes = {{.name = rank_axis_name(path), .length = history.ranks, .whole = history.ranks}}};
                arrays.push_back(shaped({.type = array::type_of<std::int64_t>(), .missing_steps = common.missing_steps},
                                        name + "_counts", ranks, steps));
            }
        }
        adopt(std::move(arrays));
        explain(choice, history);
        return slots;
    }

    // Readers would take a variable of that name for the axis's coordinate.
    [[nodiscard]] std::string rank_axis_name(const std::string& beside) const {
        return dataset_->find(path_in(group_of(beside), "rank")) ? "" : "rank";
    }

    // As `choose_chunks` takes it.
    [[nodiscard]] Coords chunk_asked_for(const Choice& choice, bool has_steps) const {
        // The names of its axes are those that the user knows.
        const array::Variable& variable = dataset_->variables()[choice.number];
        Coords asked = array::chunk_asked_for(options_->layout, variable);
        asked.resize(variable.axes);
        Coords chunk(has_steps ? 1 : 0, steps_asked_for(options_->layout, *dataset_, variable));
        for (std::size_t axis = 0; axis < variable.axes; ++axis) {
            if (keeps_axis(choice, axis)) {
                chunk.push_back(asked[axis]);
            }
        }
        return choice.variable.local || std::ranges::count(chunk, 0) == std::ssize(chunk) ? Coords() : chunk;
    }

    static Array shaped(Array array, std::string path, const Extent& extent, const std::vector<Step>& steps) {
        array.path = std::move(path);
        array.axes = extent.axes;
        array.shape = extent.shape();
        if (!array::fits(array.shape, array.type.size * std::max<std::size_t>(steps.size(), 1))) {
            throw Refusal("it is past the limit of an array's size");
        }
        if (!steps.empty()) {
            array.steps = steps;
            array.axes.insert(array.axes.begin(), {.length = std::ssize(steps), .whole = std::ssize(steps)});
            array.shape.insert(array.shape.begin(), std::ssize(steps));
        }
        if (!extent.offset.empty()) {
            array.attributes.push_back(Attribute::numbers(std::string(marks::offset), extent.offset));
            array.attributes.push_back(Attribute::numbers(
                std::string(marks::count), Coords(array.shape.begin() + (steps.empty() ? 0 : 1), array.shape.end())));
            array.attributes.push_back(Attribute::numbers(std::string(marks::shape), extent.whole));
        }
        return array;
    }

    // Empty if the path can be an array's, or else a group's.
    [[nodiscard]] std::string flaw_in_path(const std::string& path, bool is_array) const {
        for (const std::string_view part : split(path, "/")) {
            if (part.empty() || part == "." || part == ".." || part.find('\0') != std::string_view::npos ||
                !options_->rules.allows_name(part)) {
                return fmt::format("it does not allow the name '{}'", part.substr(0, part.find('\0')));
            }
        }
        std::string taken = is_array && plan_.groups.contains(path) ? path : "";
        for (std::string above = path; !above.empty(); above = group_of(above)) {
            taken = paths_.contains(above) ? above : taken;
        }
        return taken.empty() ? "" : fmt::format("the name '{}' would stand for two things", taken);
    }

    void add_groups_around(std::string_view path) {
        for (std::string group = group_of(path); !group.empty(); group = group_of(group)) {
            plan_.groups[group];
        }
    }

    // All or none.
    void adopt(std::vector<Array> arrays) {
        for (const Array& array : arrays) {
            if (const std::string flaw = flaw_in_path(array.path, true); !flaw.empty()) {
                throw Refusal(flaw);
            }
        }
        for (Array& array : arrays) {
            paths_.insert(array.path);
            add_groups_around(array.path);
            plan_.arrays.push_back(std::move(array));
        }
    }

    void add_groups_of_attributes() {
        for (const Attribute& attribute : dataset_->attributes()) {
            const std::string_view path = array::bare_name(attribute.name);
            if (flaw_in_path(group_of(path), false).empty()) {
                add_groups_around(path);
            }
        }
    }

    void explain(const Choice& choice, const History& history) const {
        const std::string& name = choice.variable.name;
        const std::vector<Axis>& axes = history.extents.front().second.axes;
        if (history.extents.size() > 1) {
            context_->omit(fmt::format("'{0}' changes shape, so each step is an array '{0}.stepN'", name));
        }
        if (history.shares_counts) {
            context_->omit(fmt::format(
                "'{}' is local: its blocks are joined in rank order, and those of one rank are no longer told apart",
                name));
        } else if (choice.variable.local) {
            context_->note(
                fmt::format("'{}' is local: its blocks are joined in rank order, beside their counts", name));
        } else if (choice.subscripts.empty() && options_->identity.writers == 0 &&
                   std::ranges::any_of(axes, [](const Axis& axis) { return axis.length != axis.whole; })) {
            context_->omit(fmt::format("'{}' is an extract; the output does not say where it lies", name));
        }
    }

    // Fields come step by step, and within a step choice by choice.
    void count_cells_before(const std::vector<std::vector<std::int64_t>>& cells) {
        std::vector<std::size_t> next(cells.size());
        std::int64_t total = 0;
        const auto pass = [&](Step step) {
            for (std::size_t choice = 0; choice < cells.size(); ++choice) {
                const std::vector<Step>& steps = selection_->choices[choice].steps;
                if (std::size_t& i = next[choice]; i < steps.size() && steps[i] == step) {
                    if (!plan_.slots[choice].empty()) {
                        plan_.slots[choice][i].cells_before = total;
                    }
                    total = wrapping_add(total, cells[choice][i++]);
                }
            }
        };
        pass(array::no_step);
        std::ranges::for_each(selection_->steps, pass);
    }

    void mark_arrays() {
        for (Array& array : plan_.arrays) {
            const std::vector<Step>& steps = array.steps;
            const bool is_implied = options_->rules.has_records && array.is_unlimited && steps.front() == 0 &&
                                    steps.back() == std::ssize(steps) - 1;
            if (!steps.empty() && !is_implied) {
                array.attributes.push_back(Attribute::text(std::string(marks::steps), array::steps_text(steps)));
            }
            if ((!steps.empty() && !is_implied) || find_attribute(array.attributes, marks::offset) != nullptr) {
                std::vector<std::string> names;
                std::ranges::transform(array.axes, std::back_inserter(names), &Axis::name);
                array.attributes.push_back(marks::dimensions_attribute(names));
            }
        }
    }

    const array::Dataset* dataset_;
    const Context* context_;
    const array::Selection* selection_;
    const PlanOptions* options_;
    TimeAxes time_axes_;
    Plan plan_;
    std::set<std::string> paths_;
};

}  // namespace

std::vector<std::int64_t> counts_of(const Choice& choice, std::span<const array::JoinedField> blocks) {
    constexpr std::int64_t most_ranks = std::int64_t{1} << 24U;
    const bool by_rank = blocks.empty() || (blocks.front().writer >= 0 && blocks.back().writer < most_ranks);
    std::vector<std::int64_t> counts;
    for (const array::JoinedField& block : blocks) {
        const Coords shape = array::Region(choice, block).window().shape;
        counts.resize(by_rank ? block.writer + 1 : counts.size() + 1);
        if (array::volume(shape) > 0) {
            counts.back() += shape.empty() ? 1 : shape.front();
        }
    }
    return counts;
}

Plan make_plan(const array::Dataset& dataset, const array::Selection& selection, const PlanOptions& options) {
    return Planner(dataset, selection, options).run();
}

}  // namespace muster::formats::gridded
