#include <muster/array/query/tile_walk.hpp>

#include <muster/array/grid.hpp>

#include <numeric>

namespace muster::array {
namespace {

// Less is not worth a task of its own.
constexpr std::uint64_t least_task_size = std::uint64_t{1} << 17U;

// Visits those tiles of a contribution that have to be read. False, before any, if it has no summaries that apply.
bool for_each_open_tile(FieldQuestion& question, std::size_t number, const std::function<void(const Box&)>& visit) {
    constexpr std::int64_t tiles_at_a_time = 4096;
    const Assembly& assembly = question.assembly();
    const Contribution& contribution = assembly.joined().contributions[number];
    const Source& source = contribution.source();
    const Chunk& chunk = *contribution.chunk;
    if (source.variables()[contribution.holding.variable].fill != assembly.choice().variable.fill) {
        return false;
    }
    const bool all_cells_count =
        !assembly.partition().has_overlaps() || assembly.dataset().join().options().overlap == Overlap::refuse;
    const Box& part = assembly.partition().boxes()[number];
    std::vector<Box> open;
    const SummaryVisitor sift = [&](std::int64_t position, const TileSummary* summary) {
        if (summary != nullptr && !question.is_affected_by(*summary)) {
            return;
        }
        const Box tile = cell_at(chunk.box, chunk.grain, position);
        Box box = intersection(assembly.region().to_output(tile, contribution.is_past_seam), part);
        const bool is_whole = summary != nullptr && all_cells_count && volume(box.shape) == volume(tile.shape);
        if (!box.empty() && !(is_whole && question.take(*summary))) {
            open.push_back(std::move(box));
        }
    };
    Box own = assembly.region().to_source(part);
    std::int64_t first = cell_position(chunk.box, chunk.grain, own.origin);
    for (std::size_t axis = 0; axis < own.axes(); ++axis) {
        own.origin[axis] = own.end(axis) - 1;
    }
    for (const std::int64_t last = cell_position(chunk.box, chunk.grain, own.origin); first <= last;
         first += tiles_at_a_time) {
        if (!source.scan_summaries(contribution.address(), first, std::min(last, first + tiles_at_a_time - 1), sift)) {
            return false;
        }
        std::ranges::for_each(std::exchange(open, {}), visit);
    }
    return true;
}

}  // namespace

TileWalk::TileWalk(const Context& context, std::uint64_t result_size)
    : context_(&context),
      result_size_(result_size),
      largest_unit_(batch_bytes(context, {.least = 1U << 12U, .best = 1U << 23U})),
      cache_(context),
      work_limit_(context) {}

void TileWalk::add(const Question& question) {
    const Assembly& assembly = question->assembly();
    const Partition& partition = assembly.partition();
    const Box& window = assembly.region().window();
    double cells = 0;
    for (const Box& box : assembly.choice().filler ? std::span(&window, 1) : partition.covered()) {
        cells += static_cast<double>(volume(box.shape));
    }
    if (!work_limit_.take(assembly, cells)) {
        throw WorkLimit::refusal(assembly.dataset().name(), assembly.choice().variable, assembly.joined().shape);
    }
    partition.has_overlaps() ? add_overlapping(question) : add_apart(question);
    for (const Box& hole : assembly.choice().filler ? partition.holes() : std::span<const Box>()) {
        add_all_of(question, hole, Coords(hole.axes(), 1));
    }
    end_task(question);
    constexpr std::size_t most_chunks = 16384;
    if (queued_chunks_ += partition.boxes().size(); queued_chunks_ > most_chunks) {
        flush();
    }
}

void TileWalk::add_apart(const Question& question) {
    const Assembly& assembly = question->assembly();
    const std::vector<Box>& boxes = assembly.partition().boxes();
    std::vector<std::size_t> order(boxes.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, [&](std::size_t a, std::size_t b) { return boxes[a].origin < boxes[b].origin; });
    for (const std::size_t i : order) {
        if (question->needs(boxes[i]) &&
            !for_each_open_tile(*question, i, [&](const Box& tile) { add_box(question, tile); })) {
            add_all_of(question, boxes[i], assembly.joined().contributions[i].chunk->grain);
        }
    }
}

// A read of one input's tile also reads what overlaps it. With many tiles, it is quicker to read each cell once.
void TileWalk::add_overlapping(const Question& question) {
    constexpr std::size_t most_tiles = 4096;
    const Assembly& assembly = question->assembly();
    std::set<Box> tiles;
    bool reads_all = false;
    const auto keep = [&](const Box& tile) {
        if (tiles.size() < most_tiles) {
            tiles.insert(tile);
        }
    };
    for (std::size_t i = 0; !reads_all && i < assembly.joined().contributions.size(); ++i) {
        reads_all = !for_each_open_tile(*question, i, keep) || tiles.size() == most_tiles;
    }
    if (!reads_all) {
        std::ranges::for_each(tiles, [&](const Box& tile) { add_box(question, tile); });
        return;
    }
    for (const Box& box : assembly.partition().covered()) {
        add_all_of(question, box, assembly.grain());
    }
}

void TileWalk::add_all_of(const Question& question, const Box& box, const Coords& grain) {
    const std::size_t size = question->assembly().type().size;
    const auto most = static_cast<std::int64_t>(largest_unit_ / size);
    const auto least = std::min(most, static_cast<std::int64_t>(2 * least_task_size / size));
    Coords unit = box.shape;
    std::ranges::transform(unit, grain, unit.begin(), [](std::int64_t a, std::int64_t b) { return std::min(a, b); });
    unit = slab_shape(unit, most);
    for (std::size_t axis = unit.size(); axis-- > 0;) {
        unit[axis] = std::min(box.shape[axis], unit[axis] * std::max<std::int64_t>(least / volume(unit), 1));
    }
    for_each_cell(box, unit, box, [&](const Box& part, std::int64_t /*position*/) { add_box(question, part); });
}

void TileWalk::add_box(const Question& question, const Box& box) {
    // About what a read costs before its first byte.
    constexpr std::uint64_t least_size = 2048;
    if (question->needs(box)) {
        boxes_.push_back(box);
        boxes_size_ += std::max(volume(box.shape) * question->assembly().type().size, least_size);
    }
    if (boxes_size_ >= least_task_size) {
        end_task(question);
    }
}

void TileWalk::end_task(const Question& question) {
    if (boxes_.empty()) {
        return;
    }
    queued_size_ += boxes_size_;
    largest_task_ = std::max(largest_task_, std::exchange(boxes_size_, 0));
    add_task([this, question, boxes = std::exchange(boxes_, {})]() -> Commit {
        std::vector<Commit> commits;
        for (const Box& box : boxes) {
            if (Commit commit = read(*question, box)) {
                commits.push_back(std::move(commit));
            }
        }
        // It keeps the question, to which they refer.
        return [question, commits = std::move(commits)] {
            std::ranges::for_each(commits, [](const Commit& commit) { commit(); });
        };
    });
}

Commit TileWalk::read(FieldQuestion& question, const Box& box) try {
    if (!question.needs(box)) {
        return {};
    }
    thread_local Bytes elements;
    question.assembly().read(View::in(elements, question.assembly().type().size, box), cache_);
    return question.look(box, elements);
} catch (const Error& /*error*/) {
    // How far the threads have read ahead must not decide whether there is an answer.
    return [&question, box, error = std::current_exception()] {
        if (question.needs(box)) {
            std::rethrow_exception(error);
        }
    };
}

void TileWalk::add_call(Commit call) {
    add_task([call = std::move(call)] { return call; });
}

void TileWalk::add_task(Task task) {
    constexpr std::size_t longest_queue = 1024;
    tasks_.push_back(std::move(task));
    if (tasks_.size() >= most_tasks_) {
        most_tasks_ = std::min(2 * most_tasks_, longest_queue);
        flush();
    }
}

void TileWalk::flush() {
    // Less than this is done sooner than threads start.
    constexpr std::uint64_t least_for_threads = std::uint64_t{1} << 20U;
    std::vector<Task> tasks = std::exchange(tasks_, {});
    const std::uint64_t most = std::exchange(queued_size_, 0) < least_for_threads ? 1 : 4 * thread_count(*context_);
    queued_chunks_ = 0;
    Claim results(*context_);
    const std::uint64_t in_flight = results.hold_some(std::exchange(largest_task_, 0) + result_size_, 1, most);
    std::size_t next = 0;
    run_pipeline(*context_, in_flight, [&] { return next < tasks.size() ? std::move(tasks[next++]) : Task(); });
}

}  // namespace muster::array
