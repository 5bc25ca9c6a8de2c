#include <muster/array/copy/transfer.hpp>

#include <muster/array/derived_source.hpp>
#include <muster/array/grid.hpp>

namespace muster::array {
namespace {

// Less than this is done sooner than threads start.
constexpr std::uint64_t least_for_threads = std::uint64_t{1} << 21U;

std::int64_t cells_in(std::uint64_t bytes, const Assembly& assembly) {
    return static_cast<std::int64_t>(bytes / assembly.type().size);
}

// What one task reads: whole tiles, and as much of the input's grain as the budget allows, fastest axes first.
Coords unit_shape(const Context& context, const Assembly& assembly, Coords tile) {
    constexpr std::uint64_t largest_unit = std::uint64_t{1} << 23U;
    const std::int64_t most = cells_in(batch_bytes(context, {.best = largest_unit}), assembly);
    for (std::size_t axis = tile.size(); axis-- > 0;) {
        const std::int64_t wanted = divide_up(assembly.grain()[axis], tile[axis]);
        tile[axis] *= std::clamp<std::int64_t>(most / volume(tile), 1, wanted);
    }
    return tile;
}

// How many times as much has to be read for a field's cells.
double effort_for(const Assembly& assembly) {
    const std::vector<Contribution>& all = assembly.joined().contributions;
    const auto* derived = all.empty() ? nullptr : dynamic_cast<const DerivedSource*>(&all.front().source());
    return derived != nullptr ? derived->effort(all.front().address()) : 1;
}

// A thin unit has whole grains decoded for it.
std::uint64_t work_for(const Assembly& assembly, const Box& unit, double effort) {
    double bytes = static_cast<double>(assembly.type().size) * effort;
    for (std::size_t axis = 0; axis < unit.axes(); ++axis) {
        bytes *= static_cast<double>(std::max(unit.shape[axis], assembly.grain()[axis]));
    }
    return static_cast<std::uint64_t>(std::min<double>(bytes, least_for_threads));
}

// The thinnest slab that holds whole grains, so that reading in C order decodes nothing twice.
Coords ordered_unit_shape(std::uint64_t room, const Assembly& assembly, const Chunk& chunk) {
    std::int64_t cells = 1;
    for (std::size_t axis = 0; axis < chunk.box.axes(); ++axis) {
        cells *= cells > 1 ? chunk.box.shape[axis] : std::min(assembly.grain()[axis], chunk.box.shape[axis]);
    }
    return slab_shape(chunk.box.shape, std::max(volume(chunk.grain), std::min(cells, cells_in(room, assembly))));
}

}  // namespace

const View& OutputTile::cells() {
    if (const Assembly* assembly = std::exchange(assembly_, nullptr)) {
        thread_local Bytes storage;
        cells_ = View::in(storage, assembly->type().size, cells_.box);
        assembly->read(cells_, *cache_);
    }
    return cells_;
}

Transfer::Transfer(const Context& context, Sink& sink, double total_weight, const Needs& needs, Schedule* schedule)
    : context_(&context),
      sink_(&sink),
      in_order_(needs.in_order),
      schedule_(schedule),
      cache_(context),
      slab_claim_(context),
      work_limit_(context),
      total_weight_(total_weight) {}

void Transfer::add_field(const FieldPointer& field, double weight) {
    if (!try_adding(field, weight)) {
        const Assembly& assembly = field->assembly;
        throw WorkLimit::refusal(assembly.dataset().name(), assembly.choice().variable, assembly.joined().shape);
    }
}

bool Transfer::try_adding(const FieldPointer& field, double weight) {
    double cells = 0;
    for (const Chunk& chunk : field->chunks) {
        cells += static_cast<double>(volume(chunk.box.shape));
    }
    if (!work_limit_.take(field->assembly, cells)) {
        return false;
    }
    for (const Chunk& chunk : field->chunks) {
        add_chunk(field, chunk, weight / std::max(cells, 1.0));
    }
    // The queue keeps its fields' plans alive.
    constexpr std::size_t most_boxes = 16384;
    queued_boxes_ += field->assembly.joined().contributions.size() + field->chunks.size();
    if (queued_boxes_ > most_boxes) {
        flush();
    }
    return true;
}

void Transfer::add_chunk(const FieldPointer& field, const Chunk& chunk, double weight_of_cell) {
    constexpr std::int64_t most_tiles_in_order = 4;
    const Assembly& assembly = field->assembly;
    const Coords shape = in_order_
                             ? ordered_unit_shape(std::max(slab_claim_.room(), slab_claim_.held()), assembly, chunk)
                             : unit_shape(*context_, assembly, chunk.grain);
    const double effort = effort_for(assembly);
    for_each_cell(chunk.box, shape, chunk.box, [&](const Box& unit, std::int64_t /*position*/) {
        const std::int64_t cells = volume(unit.shape);
        if (in_order_ && cells / most_tiles_in_order > volume(chunk.grain)) {
            add_slab(*field, chunk, unit, weight_of_cell);
        } else {
            const double weight = weight_of_cell * static_cast<double>(cells);
            const std::uint64_t size = cells * assembly.type().size;
            queued_work_ += work_for(assembly, unit, effort);
            const auto load = static_cast<std::uint64_t>(
                std::min(static_cast<double>(size) * effort, static_cast<double>(max_array_size)));
            const bool is_taken = schedule_ == nullptr || schedule_->takes({load, field.get(), &unit});
            add_task(
                [this, field, &chunk, unit, weight, load, is_taken] {
                    std::vector<Commit> commits = is_taken ? move_unit(*field, chunk, unit) : std::vector<Commit>();
                    // The commits may refer to the field, so the last of them keeps it.
                    commits.emplace_back([this, load, field] {
                        if (schedule_ != nullptr) {
                            schedule_->passed(load);
                        }
                    });
                    return in_turn(std::move(commits), weight);
                },
                is_taken ? size : 0);
        }
    });
}

// Too large for one task, so all threads read it, and then all encode it.
void Transfer::add_slab(const OutputField& field, const Chunk& chunk, const Box& slab, double weight_of_cell) {
    flush();
    if (const std::uint64_t size = volume(slab.shape) * field.assembly.type().size; size > slab_.capacity()) {
        // Growing would copy it, and double its room.
        slab_ = {};
        slab_claim_.hold(size);
    }
    const View cells = View::in(slab_, field.assembly.type().size, slab);
    read_in_parallel(*context_, field.assembly, cells, cache_);
    for_each_cell(slab, chunk.grain, slab, [&](const Box& tile, std::int64_t /*position*/) {
        const double weight = weight_of_cell * static_cast<double>(volume(tile.shape));
        queued_work_ += volume(tile.shape) * cells.element_size;
        add_task(
            [&, tile, weight] {
                OutputTile part(cells.part(tile));
                return in_turn({sink_->prepare(field, chunk, part)}, weight);
            },
            volume(tile.shape) * cells.element_size);
    });
    flush();
}

std::vector<Commit> Transfer::move_unit(const OutputField& field, const Chunk& chunk, const Box& unit) {
    std::vector<Commit> commits;
    OutputTile whole(field.assembly, unit, cache_);
    if (cell_count(unit.shape, chunk.grain) == 1) {
        commits.push_back(sink_->prepare(field, chunk, whole));
    } else {
        for_each_cell(unit, chunk.grain, unit, [&](const Box& tile, std::int64_t /*position*/) {
            OutputTile part(whole.cells().part(tile));
            commits.push_back(sink_->prepare(field, chunk, part));
        });
    }
    return commits;
}

Commit Transfer::in_turn(std::vector<Commit> commits, double weight) {
    return [this, commits = std::move(commits), weight] {
        constexpr std::uint64_t whole = 1000000;
        for (const Commit& commit : commits) {
            if (commit) {
                commit();
            }
        }
        done_weight_ += weight;
        context_->progress(static_cast<std::uint64_t>(done_weight_ / total_weight_ * whole), whole);
    };
}

void Transfer::add_call(Commit call) {
    add_task([call = std::move(call)] { return call; }, 0);
}

void Transfer::add_task(Task task, std::uint64_t size) {
    constexpr std::size_t most_tasks = 1024;
    tasks_.push_back({.task = std::move(task), .is_empty = schedule_ != nullptr && size == 0});
    largest_task_ = std::max(largest_task_, size);
    if (tasks_.size() >= most_tasks) {
        flush();
    }
}

// Other processes' tasks would fill the pipeline and leave threads idle, so they go along with the task before them.
Task Transfer::take(std::span<Queued>& rest) {
    const std::span<Queued> run(rest.begin(), std::ranges::find(rest.subspan(1), false, &Queued::is_empty));
    rest = rest.subspan(run.size());
    if (run.size() == 1) {
        return std::move(run.front().task);
    }
    return [this, run] {
        std::vector<Commit> commits;
        for (Queued& queued : run) {
            commits.push_back(std::exchange(queued.task, {})());
        }
        return in_turn(std::move(commits), 0);
    };
}

void Transfer::flush() {
    // Rows of text are far larger than their cells.
    constexpr std::uint64_t least_result = std::uint64_t{1} << 20U;
    constexpr std::size_t many_boxes = 1024;
    // A smaller task is done sooner than it is handed to another thread.
    constexpr std::uint64_t least_work = 1024;
    Claim results(*context_);
    const std::uint64_t affordable = results.spare_room() / std::max(largest_task_, least_result);
    const std::uint64_t threads = thread_count(*context_);
    const std::uint64_t in_flight = std::clamp<std::uint64_t>(affordable, 2, 4 * threads);
    results.hold(std::min<std::uint64_t>(in_flight, tasks_.size()) * largest_task_);
    const bool is_small = queued_work_ < least_for_threads && queued_boxes_ < many_boxes;
    const bool is_crumbs = queued_work_ < tasks_.size() * least_work && largest_task_ < least_work;
    std::vector<Queued> tasks = std::exchange(tasks_, {});
    std::span<Queued> rest = tasks;
    run_pipeline(*context_, is_small || is_crumbs ? 1 : in_flight, [&] { return rest.empty() ? Task() : take(rest); });
    queued_work_ = 0;
    largest_task_ = 0;
    queued_boxes_ = 0;
}

void read_in_parallel(const Context& context, const Assembly& assembly, const View& into, TileCache& cache) {
    std::vector<Box> units;
    for_each_cell(into.box, unit_shape(context, assembly, tile_shape(into.box.shape, into.element_size)), into.box,
                  [&](const Box& unit, std::int64_t /*position*/) { units.push_back(unit); });
    parallel_for(context, units.size(), [&](std::size_t unit) { assembly.read(into.part(units[unit]), cache); });
}

}  // namespace muster::array
