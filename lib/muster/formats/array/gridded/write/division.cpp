#include <muster/formats/array/gridded/write/division.hpp>

#include <muster/array/grid.hpp>
#include <muster/formats/array/gridded/write/slots.hpp>

#include <numeric>

namespace muster::formats::gridded {
namespace {

using array::Box;

double bytes_in(const Array& array, const array::Coords& shape) {
    return static_cast<double>(array::volume(shape)) * static_cast<double>(array.type.size);
}

// Whether every task has whole chunks of it.
bool is_aligned(const Array& array) { return !array.is_joined && (array.steps.empty() || array.chunk.front() == 1); }

std::vector<int> first_processes(std::size_t count) {
    std::vector<int> processes(count);
    std::iota(processes.begin(), processes.end(), 0);
    return processes;
}

}  // namespace

Division::Division(const Plan& plan, std::vector<array::Coords> shards, int processes, std::uint64_t longest_turn)
    : plan_(&plan), shards_(std::move(shards)), longest_turn_(static_cast<double>(longest_turn)), loads_(processes) {
    double bytes = 0;
    for (const Array& array : plan.arrays) {
        bytes += bytes_in(array, array.shape);
    }
    fair_share_ = bytes / processes;
    everyone_ = crew_of(first_processes(processes), bytes);
}

void Division::deal(std::size_t number, const Box& cells, bool begins_field, const Visit& visit) {
    const Array& array = plan_->arrays[number];
    ++task_;
    if (is_aligned(array)) {
        for_each_part(number, cells, [&](const Box& part) { visit(assign(number, part, begins_field), true, true); });
        return;
    }
    const auto deal_part = [&](const Box& part) {
        const auto [found, is_new] = unfinished_.try_emplace(key_of(number, part));
        Unfinished& state = found->second;
        if (is_new) {
            state = {.portion = assign(number, part, begins_field), .cells_left = array::volume(part.shape)};
        }
        state.cells_left -= array::volume(intersection(part, cells).shape);
        visit(state.portion, is_new, state.cells_left == 0);
        if (state.cells_left == 0) {
            unfinished_.erase(found);
        }
    };
    array::for_each_cell(Box::whole(array.shape), unit_of(array), cells,
                         [&](const Box& unit, std::int64_t /*position*/) { for_each_part(number, unit, deal_part); });
}

void Division::for_each_part(std::size_t number, const Box& box, const std::function<void(const Box&)>& visit) const {
    const array::Coords& shape = plan_->arrays[number].shape;
    array::for_each_cell(Box::whole(shape), shards_.empty() ? shape : shards_[number], box,
                         [&](const Box& shard, std::int64_t /*position*/) { visit(intersection(shard, box)); });
}

Division::Key Division::key_of(std::size_t number, const Box& box) const {
    const Array& array = plan_->arrays[number];
    const array::Coords& cell = !is_aligned(array) ? array.chunk : shards_.empty() ? array.shape : shards_[number];
    return {number, array::cell_position(Box::whole(array.shape), cell, box.origin)};
}

Division::Crew Division::crew_of(std::vector<int> members, double bytes) const {
    // Enough that the last of them leaves nobody idle for long.
    constexpr double turns_of_each = 16;
    const std::size_t size = members.size();
    return {.members = std::move(members),
            .loads = std::vector<double>(size),
            .turn_size = std::min(bytes / turns_of_each / static_cast<double>(size), longest_turn_)};
}

// Those that have had least so far. Rounding their number down leaves others free for the next shards.
Division::Crew Division::crew_for_shard(const Array& array, const Box& shard) {
    constexpr double leeway = 0.1;
    const double bytes = bytes_in(array, shard.shape);
    const double room = std::max(fair_share_ - std::ranges::min(loads_), 1.0);
    const auto most = static_cast<double>(std::min(std::ssize(loads_), array::cell_count(shard.shape, array.chunk)));
    const auto size = static_cast<std::ptrdiff_t>(std::clamp(bytes / room + leeway, 1.0, most));
    std::vector<int> members = first_processes(loads_.size());
    std::ranges::partial_sort(members, members.begin() + size, {},
                              [&](int process) { return std::pair(loads_[process], process); });
    Crew crew = crew_of({members.begin(), members.begin() + size}, bytes);
    for (const int member : crew.members) {
        loads_[member] += bytes / static_cast<double>(size);
    }
    crew.cells_left = array::volume(shard.shape);
    return crew;
}

Portion Division::assign(std::size_t number, const Box& box, bool begins_field) {
    const Array& array = plan_->arrays[number];
    const double bytes = bytes_in(array, box.shape);
    Portion portion{.array = number, .box = box};
    if (shards_.empty()) {
        portion.encoder = encoder_in(everyone_, bytes, begins_field);
        return portion;
    }
    array::for_each_cell(Box::whole(array.shape), shards_[number], box, [&](const Box& shard, std::int64_t position) {
        const auto [found, is_new] = crews_.try_emplace({number, position});
        Crew& crew = found->second;
        if (is_new) {
            crew = crew_for_shard(array, shard);
        }
        portion.encoder = encoder_in(crew, bytes, begins_field);
        portion.writer = crew.members.front();
        crew.cells_left -= array::volume(box.shape);
        if (crew.cells_left == 0) {
            crews_.erase(found);
        }
    });
    return portion;
}

// What lies on both sides of a turn's end is read twice. So a turn ends best with a field, and within a task only if
// that has begun chunks which span many steps.
int Division::encoder_in(Crew& crew, double bytes, bool begins_field) const {
    // Receiving and writing a chunk, as a part of the work of reading and compressing it.
    constexpr double cost_of_writing = 1.0 / 8;
    const bool is_same_task = std::exchange(crew.task, task_) == task_;
    const double enough = is_same_task ? longest_turn_ : crew.turn_size / (begins_field ? 2 : 1);
    if (crew.turn_load >= enough) {
        crew.turn = std::ranges::min_element(crew.loads) - crew.loads.begin();
        crew.turn_load = 0;
    }
    crew.turn_load += bytes;
    crew.loads[crew.turn] += bytes;
    crew.loads.front() += bytes * cost_of_writing;
    return crew.members[crew.turn];
}

}  // namespace muster::formats::gridded
