#include <muster/formats/grid_reader.hpp>

#include <muster/array/reader.hpp>
#include <muster/base/bytes.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/memory/store.hpp>
#include <muster/base/threads/parallel.hpp>
#include <muster/base/wide.hpp>
#include <muster/formats/array/gridded/read/tiling.hpp>

namespace muster::formats {
namespace {

using array::Attribute;
using array::Box;
using array::Coords;
using array::Step;

constexpr gridded::Rules holding_all{.title = "an array of one shape",
                                     .holds = [](const array::ElementType&) { return true; },
                                     .allows_name = [](std::string_view) { return true; },
                                     .allows_axis_name = [](std::string_view) { return true; },
                                     .has_records = true,
                                     .has_coordinates = true};

// Marks are for muster's own readers, except those that tell of the data's past.
std::vector<Attribute> without_marks(std::vector<Attribute> attributes) {
    std::erase_if(attributes, [](const Attribute& one) {
        return one.name.starts_with("muster_") && !one.name.ends_with("tolerance") && one.name != "muster_quantum" &&
               one.name != "muster_other_histories";
    });
    return attributes;
}

bool holds_cells(const Coords& shape, const Box& box, const Coords& strides) {
    if (box.origin.size() != shape.size() || box.axes() != shape.size() || strides.size() != shape.size()) {
        return false;
    }
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (box.origin[axis] < 0 || box.shape[axis] < 0 || strides[axis] < 1 ||
            (box.shape[axis] > 0 && box.origin[axis] + Wide{box.shape[axis] - 1} * strides[axis] >= shape[axis])) {
            return false;
        }
    }
    return true;
}

// Some cells of a dense array. Elements that are narrower than those of `out` are padded.
struct Gathering {
    const Box* box;
    const Coords* strides;
    std::size_t element_size;
    ByteSpan out;

    void take(const array::Values& from, std::size_t axis, std::int64_t cell) {
        if (axis == box->axes()) {
            std::ranges::fill(out.first(element_size), 0);
            std::memcpy(out.data(), &from.elements[cell * from.type.size], from.type.size);
            out = out.subspan(element_size);
            return;
        }
        for (std::int64_t at = 0; at < box->shape[axis]; ++at) {
            take(from, axis + 1, cell * from.shape[axis] + box->origin[axis] + at * (*strides)[axis]);
        }
    }
};

}  // namespace

struct GridReader::State {
    /// Where an array's values come from. Without a choice, the plan has made it up.
    struct Origin {
        const array::Choice* choice = nullptr;
        /// Of an array without a step axis.
        Step step = array::no_step;
        bool is_counts = false;
    };

    State(array::Dataset own, const array::Request& request)
        : dataset(std::move(own)), selection(array::select(dataset, request)), reader(dataset) {
        for (const array::Choice& choice : selection.choices) {
            if (!choice.subscripts.empty()) {
                throw Error(Fault::usage, fmt::format("'{}' is given with a region", choice.variable.name),
                            "choose the whole variable, and index that; only what is indexed is read");
            }
        }
        plan = gridded::make_plan(
            dataset, selection, {.rules = holding_all, .attributes = &dataset.attributes(), .output = dataset.name()});
        origins.resize(plan.arrays.size());
        for (std::size_t number = 0; number < plan.slots.size(); ++number) {
            const array::Choice& choice = selection.choices[number];
            for (std::size_t at = plan.slots[number].size(); at-- > 0;) {
                const std::size_t place = plan.slots[number][at].array;
                origins[place] = {&choice, choice.steps[at]};
                if (choice.variable.local) {
                    origins[place + 1] = {&choice, choice.steps[at], true};
                }
            }
        }
        for (const gridded::Array& planned : plan.arrays) {
            arrays.push_back({planned.path,
                              planned.type,
                              planned.shape,
                              {},
                              planned.steps,
                              planned.is_unlimited,
                              without_marks(planned.attributes)});
            std::ranges::transform(planned.axes, std::back_inserter(arrays.back().axis_names), &gridded::Axis::name);
        }
        for (const auto& [path, attributes] : plan.groups) {
            groups[path] = without_marks(attributes);
        }
    }

    // The blocks lie end to end along the first axis.
    void read_joined(const Origin& origin, Step step, Box box, Gathering gathering) const {
        const std::int64_t stride = gathering.strides->front();
        std::int64_t row = box.origin.front();
        std::int64_t left = box.shape.front();
        gathering.box = &box;
        for (array::Values& block : reader.read_blocks(origin.choice->variable.name, step)) {
            block.shape.resize(box.axes(), 1);
            const std::int64_t rows = block.elements.empty() ? 0 : block.shape.front();
            box.origin.front() = row;
            box.shape.front() = std::clamp<std::int64_t>((rows - row + stride - 1) / stride, 0, left);
            gathering.take(block, 0, 0);
            left -= box.shape.front();
            row += box.shape.front() * stride - rows;
        }
    }

    // At one step.
    void read(const gridded::Array& planned, const Origin& origin, Step step, Box box, const Coords& strides,
              ByteSpan out) const {
        Gathering gathering{&box, &strides, planned.type.size, out};
        if (planned.is_step_coordinate) {
            store(out.data(), step);
        } else if (origin.choice == nullptr || std::ranges::binary_search(planned.missing_steps, step)) {
            for (std::size_t at = 0; at < out.size(); ++at) {
                out[at] = at % planned.type.size < planned.fill.size() ? planned.fill[at % planned.type.size] : 0;
            }
        } else if (origin.is_counts) {
            Coords counts = gridded::counts_of(*origin.choice, join_fields(dataset, *origin.choice, step));
            counts.resize(planned.shape.back());
            gathering.take({planned.type, {planned.shape.back()}, Bytes(bytes_in(std::as_const(counts)))}, 0, 0);
        } else if (planned.is_joined) {
            read_joined(origin, step, box, gathering);
        } else {
            // An extract does not begin at 0.
            std::ranges::transform(box.origin, planned.own_axes(), box.origin.begin(), std::plus(), {},
                                   &gridded::Axis::start);
            reader.read_elements(out, planned.type, origin.choice->variable.name, step, box, strides);
        }
    }

    array::Dataset dataset;
    array::Selection selection;
    array::Reader reader;
    gridded::Plan plan;
    std::vector<Origin> origins;
    std::vector<GridArray> arrays;
    std::map<std::string, std::vector<Attribute>> groups;
};

GridReader::GridReader(const array::Dataset& dataset, const array::Request& request)
    : state_(std::make_unique<State>(dataset, request)) {}
GridReader::GridReader(GridReader&&) noexcept = default;
GridReader& GridReader::operator=(GridReader&&) noexcept = default;
GridReader::~GridReader() = default;

const std::vector<GridArray>& GridReader::arrays() const { return state_->arrays; }

const std::map<std::string, std::vector<Attribute>>& GridReader::groups() const { return state_->groups; }

std::vector<Coords> GridReader::tiling(std::size_t number) const {
    const State::Origin& origin = state_->origins.at(number);
    if (origin.choice == nullptr || origin.choice->variable.local) {
        return tiling_of(state_->plan.arrays[number], nullptr);
    }
    return tiling_of(state_->plan.arrays[number], join_fields(state_->dataset, *origin.choice, origin.step).data());
}

void GridReader::read(std::size_t number, const Box& box, const Coords& strides, ByteSpan elements) const {
    const gridded::Array& planned = state_->plan.arrays.at(number);
    if (!holds_cells(planned.shape, box, strides) || elements.size() != array::volume(box.shape) * planned.type.size) {
        fail(Fault::usage, "{}: those cells do not lie in '{}', or do not fill their buffer", state_->dataset.name(),
             planned.path);
    }
    const State::Origin& origin = state_->origins[number];
    if (elements.empty()) {
        return;
    }
    if (planned.steps.empty()) {
        return state_->read(planned, origin, origin.step, box, strides, elements);
    }
    const auto rest = [](const Coords& all) { return Coords(all.begin() + 1, all.end()); };
    const std::size_t size = elements.size() / box.shape.front();
    parallel_for(state_->dataset.context(), box.shape.front(), [&](std::size_t at) {
        state_->read(planned, origin, planned.steps[box.origin.front() + at * strides.front()],
                     {rest(box.origin), rest(box.shape)}, rest(strides), elements.subspan(at * size, size));
    });
}

}  // namespace muster::formats
