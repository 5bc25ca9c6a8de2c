#include <muster/array/select/joined_field.hpp>

#include <muster/array/partition.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/memory/quota.hpp>
#include <muster/base/threads/parallel.hpp>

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

void narrow_to_windows(JoinedField& joined, std::vector<Box> windows) {
    const Box whole = Box::whole(joined.shape);
    joined.window = windows.front();
    std::erase_if(windows, [](const Box& window) { return window.empty(); });
    for (const Box& window : windows) {
        joined.window = joined.window.empty() ? window : hull(joined.window, window);
    }
    const Partition partition(whole, std::move(windows));
    joined.stated_holes.insert(joined.stated_holes.end(), partition.holes().begin(), partition.holes().end());
}

// Calls `use` with each holding's field, in order, and with that field again if it is a copy that may be taken apart.
template <class Use>
void for_each_field(const Context& context, std::span<const Holding> holdings, const Use& use) {
    // Each takes a search of an index. Fewer are done sooner than threads start.
    constexpr std::size_t at_a_time = 2048;
    constexpr std::size_t in_a_task = 64;
    const auto field_of = [](const Holding& holding) { return holding.source->field(holding.variable, holding.step); };
    for (std::vector<Field> fields; holdings.size() >= at_a_time; holdings = holdings.subspan(at_a_time)) {
        if (holdings.front().source->lasting_field(holdings.front().variable) != nullptr) {
            break;
        }
        fields.resize(at_a_time);
        parallel_for(context, at_a_time / in_a_task, [&](std::size_t task) {
            std::ranges::transform(holdings.subspan(task * in_a_task, in_a_task), &fields[task * in_a_task], field_of);
        });
        for (std::size_t i = 0; i < at_a_time; ++i) {
            use(holdings[i], fields[i], &fields[i]);
        }
    }
    for (const Holding& holding : holdings) {
        if (const Field* lasting = holding.source->lasting_field(holding.variable)) {
            use(holding, *lasting, nullptr);
        } else {
            Field field = field_of(holding);
            use(holding, field, &field);
        }
    }
}

JoinedField join_global(const Context& context, const Choice& choice, Step step, const std::vector<Holding>& holdings) {
    std::optional<JoinedField> joined;
    std::vector<Box> windows;
    for_each_field(context, holdings, [&](const Holding& holding, const Field& field, Field* copy) {
        if (!joined) {
            joined = begin_field(choice, step, field.shape);
            joined->contributions.reserve(holdings.size());
        }
        check_shape(choice, *joined, *holdings.front().source, field.shape, *holding.source);
        check_box_count(context, joined->contributions.size() + field.chunks.size());
        if (field.window.shape != field.shape) {
            windows.push_back(field.window);
        }
        joined->stated_holes.insert(joined->stated_holes.end(), field.holes.begin(), field.holes.end());
        for (std::size_t i = 0; i < field.chunks.size(); ++i) {
            if (const Chunk& chunk = field.chunks[i];
                chunk.is_made_up && choice.only_real_values && choice.variable.fill.empty()) {
                joined->stated_holes.push_back(chunk.box);
            } else {
                add_contribution(*joined, holding,
                                 copy != nullptr ? std::make_shared<const Chunk>(std::move(copy->chunks[i]))
                                                 : std::shared_ptr<const Chunk>(std::shared_ptr<void>(), &chunk));
            }
        }
    });
    if (windows.size() == holdings.size()) {
        narrow_to_windows(*joined, std::move(windows));
    }
    return std::move(*joined);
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
        fields.push_back(join_global(dataset.context(), choice, step, holdings));
    }
    return fields;
}

bool is_scalar_that_differs(const Dataset& dataset, const Choice& choice) {
    return choice.variable.axes == 0 && !choice.variable.local && std::ranges::any_of(choice.steps, [&](Step step) {
               return ranks_differ(join_fields(dataset, choice, step).front());
           });
}

}  // namespace muster::array
