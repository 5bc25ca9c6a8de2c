#include <muster/formats/array/flat/sink.hpp>

#include <muster/array/grid.hpp>
#include <muster/array/join/join.hpp>
#include <muster/base/fail.hpp>

#include <fmt/ranges.h>

namespace muster::formats {
namespace {

using array::Choice;
using array::Coords;

const Choice& only_choice(const array::Dataset& dataset, const array::Selection& selection) {
    const std::vector<Choice>& choices = selection.choices;
    if (choices.size() > 1) {
        throw Error(Fault::usage,
                    fmt::format("{}: the output's format holds one array, and {} are selected: '{}', '{}'{}",
                                dataset.name(), choices.size(), choices[0].variable.name, choices[1].variable.name,
                                choices.size() > 2 ? "..." : ""),
                    "choose one with -v");
    }
    if (choices.empty() || choices.front().steps.empty()) {
        fail(Fault::usage, "{}: nothing that is selected has values", dataset.name());
    }
    return choices.front();
}

Coords kept_axes(const Choice& choice, const Coords& shape) {
    Coords kept;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (!choice.drops(axis)) {
            kept.push_back(shape[axis]);
        }
    }
    return kept;
}

// Also widens `type` to the step's longest string.
Coords shape_at(const array::Dataset& dataset, const Choice& choice, array::Step step, array::ElementType& type) {
    std::optional<Coords> joined;
    for (const array::JoinedField& part : join_fields(dataset, choice, step)) {
        type.size = std::max(type.size, part.type.size);
        const array::Region region(choice, part);
        Coords shape = kept_axes(choice, region.window().shape);
        if (choice.variable.local && (choice.variable.axes == 0 || choice.drops(0))) {
            shape.insert(shape.begin(), 1);
        }
        if (step == choice.steps.front() && choice.subscripts.empty() && region.window().shape != part.shape) {
            dataset.context().omit(fmt::format("'{}' is an extract; writing its part {} of {}", choice.variable.name,
                                               to_text(region.window()), array::to_text(part.shape)));
        }
        if (!joined) {
            joined = std::move(shape);
        } else if (std::equal(shape.begin() + 1, shape.end(), joined->begin() + 1) && array::fits(*joined, 1)) {
            joined->front() += shape.front();
        } else {
            fail(Fault::limit, "{}: the blocks of {} cannot be joined along their first axis", dataset.name(),
                 describe(choice.variable, step));
        }
    }
    return joined.value_or(Coords{0});
}

void name_what_is_left_out(const array::Dataset& dataset, const Choice& choice, bool has_step_axis, bool has_header) {
    const array::Variable& variable = choice.variable;
    const array::DataModel stated = dataset.join().data_model();
    const std::size_t attributes = dataset.attributes().size() + variable.attributes.size();
    const bool counts_steps =
        has_step_axis && choice.steps.front() == 0 && choice.steps.back() == std::ssize(choice.steps) - 1;
    std::vector<std::string> lacks;
    for (auto& [applies, what] : std::to_array<std::pair<bool, std::string>>(
             {{stated >= array::DataModel::named_arrays, fmt::format("the name '{}'", variable.name)},
              {!has_header && stated != array::DataModel::elements, "the type and shape"},
              {!variable.constant && !counts_steps, "the numbers of steps"},
              {!variable.axis_names.empty() && dataset.join().states_axis_names(), "axis names"},
              {!variable.fill.empty(), "the fill value"},
              {attributes > 0, fmt::format("{} attribute{}", attributes, attributes > 1 ? "s" : "")}})) {
        if (applies) {
            lacks.push_back(std::move(what));
        }
    }
    if (!lacks.empty()) {
        dataset.context().omit(fmt::format("the output's format has no place for {}", fmt::join(lacks, ", ")));
    }
    if (variable.local) {
        dataset.context().omit(fmt::format(
            "'{}' is local: its blocks are joined in rank order; 'ls --chunks' has their counts", variable.name));
    }
}

class FlatSink final : public array::Sink {
public:
    FlatSink(OutputFile& output, FlatHeader header) : output_(&output), header_(header) {}

    [[nodiscard]] array::Needs begin(const array::Delivery& delivery) override {
        const array::Dataset& dataset = delivery.dataset;
        const array::Selection& selection = delivery.selection;
        const Choice& choice = only_choice(dataset, selection);
        type_ = choice.variable.type;
        Coords shape = shape_at(dataset, choice, choice.steps.front(), type_);
        for (const array::Step step :
             std::span(choice.steps).subspan(choice.series.empty() ? 1 : choice.steps.size())) {
            if (const Coords later = shape_at(dataset, choice, step, type_); later != shape) {
                throw Error(
                    Fault::limit,
                    fmt::format("{}: {} is {} after {}, and the output's format holds one shape", dataset.name(),
                                describe(choice.variable, step), array::to_text(later), array::to_text(shape)),
                    "write one step at a time with --step");
            }
        }
        const bool has_step_axis = !choice.variable.constant && !selection.single_step;
        const std::int64_t steps = std::ssize(choice.steps);
        if (!array::fits(shape, type_.size * steps)) {
            fail(Fault::limit, "{}: '{}' is past the limit of an array's size", dataset.name(), choice.variable.name);
        }
        if (has_step_axis) {
            shape.insert(shape.begin(), steps);
        }
        const Bytes header = header_(dataset.context(), type_, shape);
        name_what_is_left_out(dataset, choice, has_step_axis, !header.empty());
        output_->write(header);
        start_ = output_->position();
        if (output_->is_seekable()) {
            output_->flush();
        }
        if (delivery.series != nullptr) {
            output_->write(delivery.series->series);
        }
        return {.holes = array::Needs::Holes::filled,
                .in_order = !output_->is_seekable(),
                .has_series = delivery.series != nullptr};
    }

    [[nodiscard]] Commit begin_field(array::OutputField& field) override {
        const std::size_t run_size = std::size_t{1} << (output_->is_seekable() ? 16U : 18U);
        array::Chunk& chunk = field.chunks.front();
        chunk.grain = array::slab_shape(chunk.box.shape,
                                        static_cast<std::int64_t>(run_size / std::max(chunk.element_size, type_.size)));
        return {};
    }

    [[nodiscard]] Commit prepare(const array::OutputField& field, const array::Chunk& chunk,
                                 array::OutputTile& output) override {
        const array::View& tile = output.cells();
        Bytes bytes;
        const bool in_place = output_->is_seekable() && tile.element_size == type_.size && tile.is_dense();
        if (!in_place) {
            copy(tile, array::View::in(bytes, type_.size, tile.box));
        }
        if (!output_->is_seekable()) {
            return [this, bytes = std::move(bytes)] { output_->write(bytes); };
        }
        const std::int64_t cell = array::cell_position(chunk.box, Coords(chunk.box.axes(), 1), tile.box.origin);
        output_->write_at(start_ + (field.cells_before + cell) * type_.size,
                          in_place ? ByteView(tile.data, tile.size_in_bytes()) : ByteView(bytes));
        return {};
    }

private:
    OutputFile* output_;
    FlatHeader header_;
    array::ElementType type_;
    std::uint64_t start_ = 0;
};

}  // namespace

std::unique_ptr<array::Sink> create_flat(OutputFile& output, FlatHeader header) {
    return std::make_unique<FlatSink>(output, header);
}

}  // namespace muster::formats
