#include "call.hpp"

#include <muster/formats/grid_reader.hpp>
#include <muster/formats/options.hpp>

namespace muster::python {
namespace {

using formats::GridReader;

void open_arrays(Object& object, Question& question, Answer& answer) {
    const std::vector<std::string> paths = question.texts();
    Options options = question.options();
    const Context context = object.context_from(options);
    formats::ArrayInputOptions input{.is_lazy = true};
    array::Request request{.with_coordinates = true};
    for (const auto& [name, value] : options) {
        if (!formats::set_option(input, name, value) && !formats::set_option(request, name, value)) {
            refuse_option(name);
        }
    }
    input.wants_steps = !request.steps.empty() || !request.times.empty();
    const bool needs_none = paths.empty() && !input.placing.manifest.empty();
    const std::vector<Input> inputs = needs_none ? std::vector<Input>() : list_inputs(context, paths);
    object.content = std::make_shared<GridReader>(formats::open_arrays(context, inputs, input), request);

    const GridReader& reader = object.as<GridReader>();
    answer.add(reader.groups().size());
    for (const auto& [path, attributes] : reader.groups()) {
        answer.add(path);
        answer.add(attributes);
    }
    answer.add(reader.arrays().size());
    for (const formats::GridArray& one : reader.arrays()) {
        answer.add(one.path);
        answer.add(one.type);
        answer.add(one.shape);
        answer.add(one.axis_names);
        answer.add(one.steps);
        answer.add(static_cast<std::size_t>(one.is_unlimited));
        answer.add(one.attributes);
    }
}

void tell_tiling(Object& object, Question& question, Answer& answer) {
    for (const array::Coords& lengths : object.as<GridReader>().tiling(question.number())) {
        answer.add(lengths);
    }
}

void read_cells(Object& object, Question& question, Answer& /*answer*/) {
    const std::int64_t number = question.number();
    const array::Box box{question.numbers(), question.numbers()};
    object.as<GridReader>().read(number, box, question.numbers(), question.buffer);
}

}  // namespace

Verbs array_verbs() { return {{"open_arrays", open_arrays}, {"tiling", tell_tiling}, {"read", read_cells}}; }

}  // namespace muster::python
