#include <muster/formats/array/gridded/write/copied_chunks.hpp>

#include <muster/array/grid.hpp>
#include <muster/array/join/deflated_source.hpp>

namespace muster::formats::gridded {
namespace {

using array::Assembly;
using array::Box;
using array::Contribution;
using array::Coords;

bool is_real(const Contribution& contribution) { return !contribution.chunk->is_made_up; }

// Null unless its values are the output's.
const array::DeflatedSource* deflated_source(const Contribution& contribution, const array::Choice& choice) {
    const array::Variable& own = contribution.source().variables()[contribution.holding.variable];
    return own.type == choice.variable.type && own.fill == choice.variable.fill
               ? dynamic_cast<const array::DeflatedSource*>(&contribution.source())
               : nullptr;
}

std::optional<Box> stored_grid(const Contribution& contribution, const array::Choice& choice) {
    const array::DeflatedSource* source = deflated_source(contribution, choice);
    return source != nullptr ? source->deflated_grid(contribution.address()) : std::nullopt;
}

// Null unless one has all of `box`, and no other has any of it: overlaps have to be compared, or chosen between.
const Contribution* sole_holder(const Assembly& assembly, const Box& box) {
    const std::vector<Contribution>& all = assembly.joined().contributions;
    std::vector<std::size_t> meeting = assembly.partition().meeting(box);
    std::erase_if(meeting, [&](std::size_t number) { return !is_real(all[number]); });
    return meeting.size() == 1 && all[meeting.front()].chunk->box.contains(box) ? &all[meeting.front()] : nullptr;
}

// Tiny chunks compress badly and are slow to read. A large one is held twice by each thread.
bool is_worth_keeping(const Context& context, const Coords& chunk, const array::JoinedField& field) {
    constexpr std::uint64_t least = std::uint64_t{1} << 14U;
    constexpr std::uint64_t most = std::uint64_t{1} << 24U;
    constexpr std::uint64_t share = 16;
    const std::uint64_t size = array::volume(chunk) * field.type.size;
    return size >= least && size <= std::min(most, context.memory / share) &&
           std::ranges::equal(chunk, field.shape, std::less_equal());
}

// Those in its stored chunks that are also chunks of the output.
std::int64_t cells_to_copy(const Assembly& assembly, const Contribution& contribution, const Coords& chunk) {
    const std::optional<Box> grid = stored_grid(contribution, assembly.choice());
    if (!grid || grid->shape != chunk) {
        return 0;
    }
    Box inner = contribution.chunk->box;
    for (std::size_t axis = 0; axis < chunk.size(); ++axis) {
        const std::int64_t own_end = inner.end(axis);
        const std::int64_t end = own_end == assembly.joined().shape[axis] ? own_end : own_end - own_end % chunk[axis];
        inner.origin[axis] = array::divide_up(inner.origin[axis], chunk[axis]) * chunk[axis];
        inner.shape[axis] = end - inner.origin[axis];
        if (grid->origin[axis] % chunk[axis] != 0 || inner.shape[axis] <= 0) {
            return 0;
        }
    }
    return sole_holder(assembly, inner) != nullptr ? array::volume(inner.shape) : 0;
}

// Empty unless at least half of the field's cells could be copied.
Coords chunk_to_adopt(const array::Dataset& dataset, const array::Choice& choice, array::Step step) {
    array::JoinedField field = std::move(join_fields(dataset, choice, step).front());
    const auto first = std::ranges::find_if(field.contributions, is_real);
    const std::optional<Box> grid = first != field.contributions.end() ? stored_grid(*first, choice) : std::nullopt;
    if (!grid || field.window != Box::whole(field.shape) || !is_worth_keeping(dataset.context(), grid->shape, field)) {
        return {};
    }
    const Assembly assembly(dataset, choice, std::move(field));
    double copied = 0;
    double all = 0;
    for (const Contribution& contribution : assembly.joined().contributions) {
        if (is_real(contribution)) {
            copied += static_cast<double>(cells_to_copy(assembly, contribution, grid->shape));
            all += static_cast<double>(array::volume(contribution.chunk->box.shape));
        }
    }
    return copied > 0 && 2 * copied >= all ? grid->shape : Coords();
}

}  // namespace

std::vector<bool> adopt_input_chunks(const array::Delivery& delivery, Plan& plan) {
    std::vector<bool> adopted(plan.arrays.size());
    for (std::size_t number = 0; number < plan.slots.size(); ++number) {
        const array::Choice& choice = delivery.selection.choices[number];
        const std::vector<Slot>& slots = plan.slots[number];
        if (slots.empty() || delivery.layout.kind == array::Layout::Kind::grid || choice.rounding ||
            !choice.subscripts.empty() || choice.variable.local || choice.variable.axes == 0) {
            continue;
        }
        // The first step decides. Any chunk of another that does not fit is encoded.
        if (const Coords chunk = chunk_to_adopt(delivery.dataset, choice, choice.steps.front()); !chunk.empty()) {
            Array& array = plan.arrays[slots.front().array];
            array.chunk.assign(array.steps.empty() ? 0 : 1, 1);
            array.chunk.insert(array.chunk.end(), chunk.begin(), chunk.end());
            adopted[slots.front().array] = true;
        }
    }
    return adopted;
}

std::optional<Bytes> copy_chunk(const Assembly& assembly, const Box& box, const Array& array, ByteView padding) {
    const Contribution* holder = sole_holder(assembly, box);
    const array::DeflatedSource* source = holder != nullptr ? deflated_source(*holder, assembly.choice()) : nullptr;
    if (source == nullptr) {
        return std::nullopt;
    }
    const Coords shape(array.chunk.begin() + (array.steps.empty() ? 0 : 1), array.chunk.end());
    return source->deflated_chunk(holder->address(), {.cells = box, .shape = shape, .padding = padding});
}

}  // namespace muster::formats::gridded
