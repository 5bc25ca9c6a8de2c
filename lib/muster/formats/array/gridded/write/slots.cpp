#include <muster/formats/array/gridded/write/slots.hpp>

#include <muster/base/bytes.hpp>

namespace muster::formats::gridded {
namespace {

using array::Box;
using array::Choice;
using array::View;

void add_axis(View& view, std::int64_t origin, std::int64_t length, std::int64_t stride) {
    view.box.origin.push_back(origin);
    view.box.shape.push_back(length);
    view.strides.push_back(stride);
}

}  // namespace

const Slot* slot_of(const Plan& plan, const array::OutputField& field) {
    const std::vector<Slot>& slots = plan.slots[field.choice];
    const std::vector<array::Step>& steps = field.assembly.choice().steps;
    return slots.empty() ? nullptr
                         : &slots[std::ranges::lower_bound(steps, field.assembly.joined().step) - steps.begin()];
}

View in_array(const Plan& plan, const array::OutputField& field, const Slot& slot, const View& tile) {
    const Choice& choice = field.assembly.choice();
    const Box& window = field.assembly.region().window();
    View view{.data = tile.data, .element_size = tile.element_size};
    if (!plan.arrays[slot.array].steps.empty()) {
        add_axis(view, slot.index, 1, 0);
    }
    const std::size_t first = view.box.axes();
    if (choice.variable.local && window.axes() == 0) {
        add_axis(view, 0, 1, 0);
    }
    for (std::size_t axis = 0; axis < window.axes(); ++axis) {
        if (keeps_axis(choice, axis)) {
            add_axis(view, tile.box.origin[axis] - window.origin[axis], tile.box.shape[axis], tile.strides[axis]);
        }
    }
    if (choice.variable.local) {
        const std::int64_t row = window.axes() == 0 ? 1 : array::volume(window.shape) / window.shape.front();
        view.box.origin[first] += wrapping_subtract(field.cells_before, slot.cells_before) / row;
    }
    return view;
}

std::vector<std::size_t> padded_arrays(const Plan& plan) {
    std::vector<std::size_t> numbers;
    for (std::size_t number = 0; number < plan.arrays.size(); ++number) {
        if (!plan.arrays[number].missing_steps.empty()) {
            numbers.push_back(number);
        }
    }
    return numbers;
}

std::optional<Box> missing_layer(const Array& array, array::Step step) {
    if (!std::ranges::binary_search(array.missing_steps, step)) {
        return std::nullopt;
    }
    Box layer = Box::whole(array.shape);
    layer.origin.front() = std::ranges::lower_bound(array.steps, step) - array.steps.begin();
    layer.shape.front() = 1;
    return layer;
}

}  // namespace muster::formats::gridded
