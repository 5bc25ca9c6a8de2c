#include <muster/array/reader.hpp>

#include <muster/array/copy/transfer.hpp>
#include <muster/array/native/source.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/io/input_list.hpp>

namespace muster::array {
namespace {

Choice choose(const Dataset& dataset, std::string_view name) {
    const std::optional<std::size_t> number = dataset.find(name);
    if (!number) {
        fail(Fault::usage, "{}: there is no variable '{}'", dataset.name(), name);
    }
    return {.number = *number, .variable = dataset.variables()[*number]};
}

Step step_for(const Choice& choice, Step step) { return choice.variable.constant ? no_step : step; }

std::vector<JoinedField> join_present(const Dataset& dataset, const Choice& choice, Step step) {
    if (dataset.holdings(choice.number, step_for(choice, step)).empty()) {
        fail(Fault::usage, "{}: '{}' has no step {}", dataset.name(), choice.variable.name, step);
    }
    return join_fields(dataset, choice, step_for(choice, step));
}

JoinedField join_global(const Dataset& dataset, const Choice& choice, Step step) {
    if (choice.variable.local) {
        fail(Fault::usage, "{}: '{}' is local, so it has blocks and no shape", dataset.name(), choice.variable.name);
    }
    return std::move(join_present(dataset, choice, step).front());
}

Values assemble(const Dataset& dataset, const Choice& choice, JoinedField part) {
    const Assembly assembly(dataset, choice, std::move(part));
    assembly.refuse_unstated_holes();
    if (const std::vector<Box>& holes = assembly.partition().holes(); !holes.empty() && choice.variable.fill.empty()) {
        fail(Fault::conflict, "{}, and it has no fill value", assembly.describe_holes(holes));
    }
    const Box& window = assembly.region().window();
    Values values{.type = assembly.type(), .shape = window.shape, .rank = assembly.joined().writer};
    TileCache cache(dataset.context().memory / 4);
    read_in_parallel(dataset.context(), assembly, View::in(values.elements, values.type.size, window), cache);
    return values;
}

}  // namespace

void Values::expect(const ElementType& wanted) const {
    if (type != wanted) {
        fail(Fault::usage, "the values are {}, not {}", type.name(), wanted.name());
    }
}

Reader::Reader(const std::vector<std::string>& paths, Context context)
    : context_(std::make_unique<const Context>(std::move(context))) {
    const std::vector<Input> inputs = list_inputs(*context_, paths);
    Sources sources(inputs.size());
    parallel_for(*context_, inputs.size(), [&](std::size_t i) { sources[i] = open_native(*context_, inputs[i].file); });
    dataset_ = std::make_unique<const Dataset>(*context_, std::move(sources), JoinOptions());
}

Reader::Reader(Sources sources, Context context)
    : context_(std::make_unique<const Context>(std::move(context))),
      dataset_(std::make_unique<const Dataset>(*context_, std::move(sources), JoinOptions())) {}

Reader::Reader(Reader&&) noexcept = default;
Reader& Reader::operator=(Reader&&) noexcept = default;
Reader::~Reader() = default;

const std::vector<Attribute>& Reader::attributes() const { return dataset_->attributes(); }

const std::vector<Variable>& Reader::variables() const { return dataset_->variables(); }

const Variable& Reader::variable(std::string_view name) const { return variables()[choose(*dataset_, name).number]; }

std::vector<Step> Reader::steps() const { return dataset_->steps(); }

std::vector<Step> Reader::steps(std::string_view name) const {
    const Choice choice = choose(*dataset_, name);
    return choice.variable.constant ? std::vector<Step>() : dataset_->steps_of(choice.number);
}

Coords Reader::shape(std::string_view name, Step step) const {
    return join_global(*dataset_, choose(*dataset_, name), step).shape;
}

Values Reader::read(std::string_view name, Step step, const Box& box) const {
    Choice choice = choose(*dataset_, name);
    JoinedField part = join_global(*dataset_, choice, step);
    if (!box.lies_in(part.shape)) {
        fail(Fault::usage, "{}: a box of {} at {} does not lie in '{}', which is {}", dataset_->name(),
             to_text(box.shape), to_text(box.origin), name, to_text(part.shape));
    }
    for (std::size_t axis = 0; axis < box.axes(); ++axis) {
        choice.subscripts.push_back({.start = box.origin[axis], .stop = box.end(axis)});
    }
    return assemble(*dataset_, choice, std::move(part));
}

Values Reader::read(std::string_view name, Step step) const { return read(name, step, Box::whole(shape(name, step))); }

std::vector<Values> Reader::read_blocks(std::string_view name, Step step) const {
    Choice choice = choose(*dataset_, name);
    if (!choice.variable.local && choice.variable.axes > 0) {
        fail(Fault::usage, "{}: '{}' is global, so it has no blocks", dataset_->name(), name);
    }
    if (const std::string missing = dataset_->missing_ranks(step_for(choice, step)); !missing.empty()) {
        throw Error(Fault::conflict, missing);
    }
    choice.variable.local = true;
    std::vector<Values> blocks;
    for (JoinedField& block : join_present(*dataset_, choice, step)) {
        blocks.push_back(assemble(*dataset_, choice, std::move(block)));
    }
    return blocks;
}

}  // namespace muster::array
