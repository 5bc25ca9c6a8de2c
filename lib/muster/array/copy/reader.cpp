#include <muster/array/reader.hpp>

#include <muster/array/copy/field_index.hpp>
#include <muster/array/copy/transfer.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/wide.hpp>

namespace muster::array {
namespace {

std::size_t number_of(const Dataset& dataset, std::string_view name) {
    const std::optional<std::size_t> number = dataset.find(name);
    if (!number) {
        fail(Fault::usage, "{}: there is no variable '{}'", dataset.name(), name);
    }
    return *number;
}

Step step_for(const Variable& variable, Step step) { return variable.constant ? no_step : step; }

std::vector<JoinedField> join_present(const Dataset& dataset, const Choice& choice, Step step) {
    if (dataset.join().holdings(choice.number, step).empty()) {
        fail(Fault::usage, "{}: '{}' has no step {}", dataset.name(), choice.variable.name, step);
    }
    return join_fields(dataset, choice, step);
}

// The smallest box that holds the cells which a strided read takes. Nothing if one lies outside `shape`.
std::optional<Box> span_of(const Box& box, const Coords& strides, const Coords& shape) {
    if (box.origin.size() != shape.size() || box.axes() != shape.size()) {
        return std::nullopt;
    }
    Box span = box;
    for (std::size_t axis = 0; axis < strides.size(); ++axis) {
        if (box.shape[axis] > 1) {
            const Wide last = box.origin[axis] + Wide{box.shape[axis] - 1} * strides[axis];
            if (last < 0 || last >= shape[axis] || box.origin[axis] < 0) {
                return std::nullopt;
            }
            span.origin[axis] = std::min(box.origin[axis], static_cast<std::int64_t>(last));
            span.shape[axis] = std::abs(static_cast<std::int64_t>(last) - box.origin[axis]) + 1;
        }
    }
    return span.lies_in(shape) ? std::optional(span) : std::nullopt;
}

Subscript subscript_over(const Box& span, std::size_t axis, std::int64_t stride) {
    if (stride > 0 || span.shape[axis] < 2) {
        return {.start = span.origin[axis], .stop = span.end(axis), .stride = span.shape[axis] < 2 ? 1 : stride};
    }
    // A stop of -1 would count from the end.
    const std::int64_t stop = span.origin[axis] - 1;
    return {.start = span.end(axis) - 1, .stop = stop < 0 ? std::nullopt : std::optional(stop), .stride = stride};
}

}  // namespace

struct Reader::State {
    /// Gives the memory for the cells of a read, once their type and their box in the output are known.
    using Room = std::function<View(const ElementType&, const Box&)>;

    explicit State(Dataset joined) : dataset(std::move(joined)), indexes(dataset.context()), tiles(dataset.context()) {
        for (const Variable& variable : dataset.variables()) {
            choices.push_back({.number = choices.size(), .variable = variable});
            // Each read copies its choice, and none looks at these.
            choices.back().variable.attributes.clear();
        }
        set_fillers(dataset, choices);
    }

    [[nodiscard]] const Choice& choose(std::string_view name) const { return choices[number_of(dataset, name)]; }

    [[nodiscard]] std::shared_ptr<const FieldIndex> index_of(const Choice& choice, Step step) {
        if (choice.variable.local) {
            fail(Fault::usage, "{}: '{}' is local, so it has blocks and no shape", dataset.name(),
                 choice.variable.name);
        }
        step = step_for(choice.variable, step);
        return indexes.get(choice.number, step, [&] {
            return FieldIndex(std::move(join_present(dataset, choice, step).front()), dataset.join().partitions());
        });
    }

    void read(std::string_view name, Step step, const Box& box, const Coords& strides, const Room& room) {
        Choice choice = choose(name);
        const std::shared_ptr<const FieldIndex> index = index_of(choice, step);
        if (!strides.empty() && (strides.size() != box.axes() || std::ranges::count(strides, 0) > 0)) {
            fail(Fault::usage, "{}: a box of {} needs a stride for each axis, and none may be 0", dataset.name(),
                 to_text(box.shape));
        }
        const std::optional<Box> span = span_of(box, strides, index->shape());
        if (!span) {
            fail(Fault::usage, "{}: a box of {} at {}{} does not lie in '{}', which is {}", dataset.name(),
                 to_text(box.shape), to_text(box.origin), strides.empty() ? "" : " with strides of " + to_text(strides),
                 name, to_text(index->shape()));
        }
        JoinedField field = index->around(*span);
        // What an open end of a subscript stands for.
        field.window = *span;
        for (std::size_t axis = 0; axis < box.axes(); ++axis) {
            choice.subscripts.push_back(subscript_over(*span, axis, strides.empty() ? 1 : strides[axis]));
        }
        assemble(choice, std::move(field), room);
    }

    void assemble(const Choice& choice, JoinedField field, const Room& room) {
        dataset.join().require_one_meaning(choice.number);
        Assembly assembly(dataset, choice, std::move(field));
        if (const std::vector<Box>& holes = assembly.partition().holes(); !holes.empty() && !choice.filler) {
            if (!dataset.join().options().partial) {
                assembly.refuse_unstated_holes();
            }
            if (choice.variable.fill.empty()) {
                fail(Fault::conflict, "{}, and it has no fill value", assembly.describe_holes(holes));
            }
        }
        assembly.expect_more_reads();
        read_in_parallel(dataset.context(), assembly, room(assembly.type(), assembly.region().window()), tiles);
    }

    [[nodiscard]] static Room room_in(Values& values) {
        return [&values](const ElementType& type, const Box& box) {
            values.type = type;
            values.shape = box.shape;
            return View::in(values.elements, type.size, box);
        };
    }

    Dataset dataset;
    std::vector<Choice> choices;
    FieldIndexCache indexes;
    TileCache tiles;
};

void Values::expect(const ElementType& wanted) const {
    if (type != wanted) {
        fail(Fault::usage, "the values are {}, not {}", type.name(), wanted.name());
    }
}

std::vector<std::string> Values::texts() const {
    expect(type.is_text() ? type : string_type);
    std::vector<std::string> all;
    for (std::size_t at = 0; at < elements.size(); at += type.size) {
        all.emplace_back(text_of(ByteView(elements).subspan(at, type.size)));
    }
    return all;
}

Reader::Reader(Dataset dataset) : state_(std::make_unique<State>(std::move(dataset))) {}
Reader::Reader(Reader&&) noexcept = default;
Reader& Reader::operator=(Reader&&) noexcept = default;
Reader::~Reader() = default;

const std::vector<Attribute>& Reader::attributes() const { return state_->dataset.attributes(); }

const std::vector<Variable>& Reader::variables() const { return state_->dataset.variables(); }

const Variable& Reader::variable(std::string_view name) const { return variables()[number_of(state_->dataset, name)]; }

std::vector<Step> Reader::steps() const { return state_->dataset.steps(); }

std::vector<Step> Reader::steps(std::string_view name) const {
    return variable(name).constant ? std::vector<Step>() : state_->dataset.steps_of(number_of(state_->dataset, name));
}

bool Reader::has_values(std::string_view name, Step step) const {
    const Dataset& dataset = state_->dataset;
    return !dataset.join().holdings(number_of(dataset, name), step_for(variable(name), step)).empty();
}

Coords Reader::shape(std::string_view name, Step step) const {
    return state_->index_of(state_->choose(name), step)->shape();
}

Values Reader::read(std::string_view name, Step step, const Box& box, const Coords& strides) const {
    Values values;
    state_->read(name, step, box, strides, State::room_in(values));
    return values;
}

Values Reader::read(std::string_view name, Step step) const { return read(name, step, Box::whole(shape(name, step))); }

void Reader::read_elements(ByteSpan elements, const ElementType& type, std::string_view name, Step step, const Box& box,
                           const Coords& strides) const {
    state_->read(name, step, box, strides, [&](const ElementType& stored, const Box& window) {
        if (!type.matches(stored)) {
            fail(Fault::usage, "'{}' is {}, not {}", name, stored.name(), type.name());
        }
        if (type.size < stored.size) {
            fail(Fault::usage, "'{}' has strings of {} bytes, and there is room for {}", name, stored.size, type.size);
        }
        if (const auto cells = static_cast<std::uint64_t>(volume(window.shape)); cells > elements.size() / type.size) {
            fail(Fault::usage, "'{}' needs room for {} elements, and the buffer has it for {}", name, cells,
                 elements.size() / type.size);
        }
        return View::dense(elements.data(), type.size, window);
    });
}

std::vector<Values> Reader::read_blocks(std::string_view name, Step step) const {
    const Dataset& dataset = state_->dataset;
    Choice choice = state_->choose(name);
    if (!choice.variable.local && choice.variable.axes > 0) {
        fail(Fault::usage, "{}: '{}' is global, so it has no blocks", dataset.name(), name);
    }
    step = step_for(choice.variable, step);
    if (const std::string missing = dataset.join().missing_ranks(step);
        !missing.empty() && !dataset.join().options().accepts_missing()) {
        throw Error(Fault::conflict, missing);
    }
    choice.variable.local = true;
    std::vector<Values> blocks;
    for (JoinedField& block : join_present(dataset, choice, step)) {
        Values& values = blocks.emplace_back(Values{.rank = block.writer});
        state_->assemble(choice, std::move(block), State::room_in(values));
    }
    return blocks;
}

}  // namespace muster::array
