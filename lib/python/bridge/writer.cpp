#include "call.hpp"

#include <muster/array/writer.hpp>

#include <bit>

namespace muster::python {
namespace {

using array::Writer;

void open_writer(Object& object, Question& question, Answer& /*answer*/) {
    const std::string path = question.text();
    const array::Coords numbers = question.numbers();
    object.content = std::make_shared<Writer>(
        path, array::WriterOptions{.rank = numbers.at(0),
                                   .writers = numbers.at(1),
                                   .attributes = question.attributes(),
                                   .level = static_cast<int>(numbers.at(2)),
                                   .threads = static_cast<unsigned>(numbers.at(3)),
                                   .overwrite = numbers.at(4) != 0 ? Overwrite::yes : Overwrite::no});
}

void define(Object& object, Question& question, Answer& answer) {
    answer.add(static_cast<std::size_t>(object.as<Writer>().define({.name = question.text(),
                                                                    .type = question.type(),
                                                                    .shape = question.numbers(),
                                                                    .axis_names = question.texts(),
                                                                    .fill = Bytes(question.buffer),
                                                                    .attributes = question.attributes(),
                                                                    .constant = question.number() != 0,
                                                                    .local = question.number() != 0})));
}

array::VariableId id_in(Question& question) { return static_cast<array::VariableId>(question.number()); }

void set_tolerance(Object& object, Question& question, Answer& /*answer*/) {
    const array::VariableId id = id_in(question);
    object.as<Writer>().set_tolerance(id, std::bit_cast<double>(question.number()));
}

void set_keepbits(Object& object, Question& question, Answer& /*answer*/) {
    const array::VariableId id = id_in(question);
    object.as<Writer>().set_keepbits(id, static_cast<int>(std::clamp<std::int64_t>(question.number(), -1, 1000)));
}

void put(Object& object, Question& question, Answer& /*answer*/) {
    const array::VariableId id = id_in(question);
    const array::Box box{question.numbers(), question.numbers()};
    const array::ElementType type = question.type();
    object.as<Writer>().put_elements(id, box, type, question.buffer, question.numbers());
}

}  // namespace

Verbs writer_verbs() {
    return {{"open_writer", open_writer},
            {"define", define},
            {"set_tolerance", set_tolerance},
            {"set_keepbits", set_keepbits},
            {"put", put},
            {"begin_step",
             [](Object& object, Question& question, Answer&) { object.as<Writer>().begin_step(question.number()); }},
            {"end_step", [](Object& object, Question&, Answer&) { object.as<Writer>().end_step(); }},
            {"close", [](Object& object, Question&, Answer&) { object.as<Writer>().close(); }}};
}

}  // namespace muster::python
