#include <muster/array/select/joined_field.hpp>

#include <muster/array/partition.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/memory/quota.hpp>
#include <muster/base/threads/parallel.hpp>

#include <atomic>

namespace muster::array {
namespace {

JoinedField begin_field(const Choice& choice, Step step, const Coords& shape) {
    JoinedField joined{.step = step, .type = choice.variable.type, .shape = shape, .window = Box::whole(shape)};
    joined.type.size =
        std::max({joined.type.size, choice.variable.fill.size(), choice.filler ? choice.filler->size() : 0});
    return joined;
}

void add_contribution(JoinedField& joined, const Holding& holding, std::shared_ptr<const Chunk> chunk) {
    joined.type.size = std::max(joined.type.size, chunk->element_size);
    if (joined.type.kind == Kind::string && !fits(joined.shape, joined.type.size)) {
        fail(Fault::limit, "{}: {} strings of {} bytes are past the limit of an array's size", holding.source->name(),
             to_text(joined.shape), joined.type.size);
    }
    joined.contributions.push_back({holding, std::move(chunk)});
}

void check_shape(const Choice& choice, const JoinedField& joined, const Source& first, const Coords& shape,
                 const Source& source) {
    if (shape != joined.shape) {
        fail(Fault::conflict, "{}: {} has the shape {} here, but {} in {}", source.name(),
             describe(choice.variable, joined.step), to_text(shape), to_text(joined.shape), first.name());
    }
}

// What some of the sources have of a global variable.
struct JoinedPart {
    JoinedField joined;
    /// The origin and the shape of each window that is not the whole array, end to end.
    Coords windows;

    void append(JoinedPart later) {
        joined.type.size = std::max(joined.type.size, later.joined.type.size);
        std::ranges::move(later.joined.stated_holes, std::back_inserter(joined.stated_holes));
        std::ranges::move(later.joined.contributions, std::back_inserter(joined.contributions));
        windows.insert(windows.end(), later.windows.begin(), later.windows.end());
    }
};

// `copy` is the field again, if it may be taken apart. Otherwise the field lasts as long as its source.
void add_field(JoinedPart& part, const Choice& choice, const Holding& holding, const Field& field, Field* copy) {
    JoinedField& joined = part.joined;
    if (field.window.shape != field.shape) {
        part.windows.insert(part.windows.end(), field.window.origin.begin(), field.window.origin.end());
        part.windows.insert(part.windows.end(), field.window.shape.begin(), field.window.shape.end());
    }
    joined.stated_holes.insert(joined.stated_holes.end(), field.holes.begin(), field.holes.end());
    for (std::size_t i = 0; i < field.chunks.size(); ++i) {
        if (const Chunk& chunk = field.chunks[i];
            chunk.is_made_up && choice.only_real_values && choice.variable.fill.empty()) {
            joined.stated_holes.push_back(chunk.box);
        } else {
            add_contribution(joined, holding,
                             copy != nullptr ? std::make_shared<const Chunk>(std::move(copy->chunks[i]))
                                             : std::shared_ptr<const Chunk>(std::shared_ptr<void>(), &chunk));
        }
    }
}

// Each of the `count` sources has a window. Those are mostly their chunks' boxes, and the same from field to field.
void narrow_to_windows(const Join& join, JoinedPart& all, std::size_t count) {
    JoinedField& joined = all.joined;
    const std::size_t axes = joined.shape.size();
    const auto get_window = [&](std::size_t i, Box& window) {
        const std::int64_t* const origin = &all.windows[2 * axes * i];
        window.origin.assign(origin, origin + axes);
        window.shape.assign(origin + axes, origin + 2 * axes);
    };
    get_window(0, joined.window);
    std::vector<std::size_t> with_cells;
    Box window;
    for (std::size_t i = 0; i < count; ++i) {
        get_window(i, window);
        if (window.empty()) {
            continue;
        }
        with_cells.push_back(i);
        if (joined.window.empty()) {
            joined.window = window;
        } else if (!joined.window.contains(window)) {
            joined.window = hull(joined.window, window);
        }
    }
    const std::shared_ptr<const Partition> partition = join.partitions().get(
        Box::whole(joined.shape), with_cells.size(), [&](std::size_t i, Box& box) { get_window(with_cells[i], box); });
    joined.stated_holes.insert(joined.stated_holes.end(), partition->holes().begin(), partition->holes().end());
}

JoinedField join_global(const Dataset& dataset, const Choice& choice, Step step, std::span<const Holding> holdings) {
    const Source& first = *holdings.front().source;
    JoinedPart all;
    std::atomic<std::size_t> chunks = 0;
    const auto add = [&](JoinedPart& part, std::span<const Holding> some) {
        for (const Holding& holding : some) {
            // Tens of thousands of sources outgrow the processor's cache.
            __builtin_prefetch((&holding + std::min<std::ptrdiff_t>(4, &some.back() - &holding))->source);
            const Field* const lasting = holding.source->lasting_field(holding.variable);
            Field copy = lasting != nullptr ? Field() : holding.source->field(holding.variable, holding.step);
            const Field& field = lasting != nullptr ? *lasting : copy;
            if (&holding == holdings.data()) {
                part.joined = begin_field(choice, step, field.shape);
                part.joined.contributions.reserve(holdings.size());
            }
            check_shape(choice, part.joined, first, field.shape, *holding.source);
            check_box_count(dataset.context(), chunks += field.chunks.size());
            add_field(part, choice, holding, field, lasting != nullptr ? nullptr : &copy);
        }
    };
    // Each takes a search of an index. Fewer are done sooner than threads start.
    constexpr std::size_t least_for_threads = 2048;
    constexpr std::size_t in_a_task = 128;
    if (holdings.size() < least_for_threads || first.lasting_field(holdings.front().variable) != nullptr) {
        add(all, holdings);
    } else {
        add(all, holdings.first(1));
        std::vector<JoinedPart> parts((holdings.size() - 2) / in_a_task + 1);
        parallel_for(dataset.context(), parts.size(), [&](std::size_t task) {
            const std::span<const Holding> rest = holdings.subspan(1 + task * in_a_task);
            parts[task].joined = begin_field(choice, step, all.joined.shape);
            parts[task].joined.contributions.reserve(in_a_task);
            add(parts[task], rest.first(std::min(rest.size(), in_a_task)));
        });
        std::ranges::for_each(parts, [&](JoinedPart& part) { all.append(std::move(part)); });
    }
    if (!all.windows.empty() && all.windows.size() == 2 * all.joined.shape.size() * holdings.size()) {
        narrow_to_windows(dataset.join(), all, holdings.size());
    }
    return std::move(all.joined);
}

// A rank's first block in one file is the same as its first block in another, and so on.
std::vector<JoinedField> join_local(const Choice& choice, Step step, const std::vector<Holding>& holdings) {
    std::map<std::pair<std::int64_t, std::size_t>, JoinedField> blocks;
    for (const Holding& holding : holdings) {
        std::map<std::int64_t, std::size_t> seen;
        for (Chunk& chunk : holding.source->field(holding.variable, holding.step).chunks) {
            JoinedField& block = blocks[{chunk.writer, seen[chunk.writer]++}];
            if (block.contributions.empty()) {
                block = begin_field(choice, step, chunk.box.shape);
                block.writer = chunk.writer;
            } else {
                check_shape(choice, block, block.contributions.front().source(), chunk.box.shape, *holding.source);
            }
            if (!chunk.box.lies_in(block.shape)) {
                fail(Fault::damaged, "{}: a block of {} does not start at 0", holding.source->name(),
                     describe(choice.variable, step));
            }
            add_contribution(block, holding, std::make_shared<const Chunk>(std::move(chunk)));
        }
    }
    std::vector<JoinedField> fields;
    fields.reserve(blocks.size());
    for (auto& [key, block] : blocks) {
        fields.push_back(std::move(block));
    }
    return fields;
}

bool ranks_differ(const JoinedField& scalar) {
    if (scalar.contributions.size() < 2 ||
        std::ranges::any_of(scalar.contributions,
                            [](const Contribution& contribution) { return contribution.chunk->writer == no_rank; })) {
        return false;
    }
    const Box cell;
    const auto value_of = [&](const Contribution& contribution) {
        Bytes value;
        contribution.source().read(contribution.address(), View::in(value, scalar.type.size, cell), {.wanted = &cell});
        return value;
    };
    const Contribution& first = scalar.contributions.front();
    const Bytes first_value = value_of(first);
    return std::ranges::any_of(scalar.contributions, [&](const Contribution& contribution) {
        return contribution.chunk->writer != first.chunk->writer && value_of(contribution) != first_value;
    });
}

}  // namespace

void check_box_count(const Context& context, std::size_t count) {
    constexpr std::size_t never_too_many = std::size_t{1} << 17U;
    if (count > never_too_many) {
        Quota(context, "boxes of one variable at one step", 1024).require(count);
    }
}

std::vector<JoinedField> join_fields(const Dataset& dataset, const Choice& choice, Step step) {
    std::vector<JoinedField> fields;
    if (std::optional<JoinedField> found = choice.finder ? choice.finder->find(choice, step) : std::nullopt) {
        fields.push_back(std::move(*found));
        return fields;
    }
    const std::vector<Holding> holdings = dataset.join().holdings(choice.number, step);
    if (choice.variable.local) {
        return join_local(choice, step, holdings);
    }
    if (!holdings.empty()) {
        fields.push_back(join_global(dataset, choice, step, holdings));
    }
    return fields;
}

bool is_scalar_that_differs(const Dataset& dataset, const Choice& choice) {
    return choice.variable.axes == 0 && !choice.variable.local && std::ranges::any_of(choice.steps, [&](Step step) {
               return ranks_differ(join_fields(dataset, choice, step).front());
           });
}

}  // namespace muster::array
