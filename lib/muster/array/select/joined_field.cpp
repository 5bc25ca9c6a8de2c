#include <muster/array/select/joined_field.hpp>

#include <muster/array/partition.hpp>
#include <muster/base/fail.hpp>

namespace muster::array {
namespace {

JoinedField begin_field(const Choice& choice, Step step, const Coords& shape) {
    JoinedField joined{.step = step, .type = choice.variable.type, .shape = shape, .window = Box::whole(shape)};
    joined.type.size =
        std::max({joined.type.size, choice.variable.fill.size(), choice.filler ? choice.filler->size() : 0});
    return joined;
}

void add_contribution(JoinedField& joined, const Holding& holding, Chunk chunk) {
    joined.type.size = std::max(joined.type.size, chunk.element_size);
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

JoinedField join_global(const Choice& choice, Step step, const std::vector<Holding>& holdings) {
    std::optional<JoinedField> joined;
    std::vector<Box> windows;
    for (const Holding& holding : holdings) {
        Field field = holding.source->field(holding.variable, holding.step);
        if (!joined) {
            joined = begin_field(choice, step, field.shape);
            joined->contributions.reserve(holdings.size());
        }
        check_shape(choice, *joined, *holdings.front().source, field.shape, *holding.source);
        if (field.window.shape != field.shape) {
            windows.push_back(std::move(field.window));
        }
        std::ranges::move(field.holes, std::back_inserter(joined->stated_holes));
        for (Chunk& chunk : field.chunks) {
            if (chunk.is_made_up && choice.only_real_values && choice.variable.fill.empty()) {
                joined->stated_holes.push_back(std::move(chunk.box));
            } else {
                add_contribution(*joined, holding, std::move(chunk));
            }
        }
    }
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
            add_contribution(block, holding, std::move(chunk));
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
                            [](const Contribution& contribution) { return contribution.chunk.writer == no_rank; })) {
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
        return contribution.chunk.writer != first.chunk.writer && value_of(contribution) != first_value;
    });
}

}  // namespace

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
        fields.push_back(join_global(choice, step, holdings));
    }
    return fields;
}

bool is_scalar_that_differs(const Dataset& dataset, const Choice& choice) {
    return choice.variable.axes == 0 && !choice.variable.local && std::ranges::any_of(choice.steps, [&](Step step) {
               return ranks_differ(join_fields(dataset, choice, step).front());
           });
}

}  // namespace muster::array
