#include <muster/bindings/c/boundary.hpp>
#include <muster/bindings/c/elements.hpp>
#include <muster/bindings/c/handles.hpp>

using namespace muster;
using namespace muster::bindings;

namespace {

array::Attribute attribute_of(const muster_attribute& given) {
    array::Attribute attribute{.name = need_text(given.name, "attribute's name"),
                               .type = element_type(given.type),
                               .is_list = given.is_list != 0 || given.count > 1};
    const ByteView values = elements_at(given.values, given.type, attribute.is_list ? given.count : 1);
    if (attribute.type.kind == array::Kind::string) {
        const std::size_t width = given.type == MUSTER_STRING ? values.size() : attribute.type.size;
        attribute.type = array::pad_strings(strings_in(values, width), attribute.elements);
    } else {
        attribute.elements.append(values);
    }
    return attribute;
}

std::vector<array::Attribute> attributes_of(const muster_attribute* first, std::size_t count) {
    std::vector<array::Attribute> attributes;
    for (const muster_attribute& given : need(first, count, "list of attributes")) {
        attributes.push_back(attribute_of(given));
    }
    return attributes;
}

const muster_writer::Defined& defined(muster_writer* writer, const char* name) {
    const auto& variables = need(writer, "writer").variables;
    const auto found = variables.find(array::bare_name(need_text(name, "variable's name")));
    if (found == variables.end()) {
        fail(Fault::usage, "'{}' has not been defined", name);
    }
    return found->second;
}

void put_values(muster_writer* writer, const char* name, const array::Box& box, const array::Coords& ghost,
                muster_type code, ByteView values) {
    const muster_writer::Defined& variable = defined(writer, name);
    array::ElementType type = element_type(code);
    Bytes texts;
    if (type.kind == array::Kind::string) {
        const std::vector<std::string> strings = strings_in(values, code == MUSTER_STRING ? values.size() : type.size);
        if (variable.type.kind == array::Kind::characters) {
            type = variable.type;
            texts = padded(strings, type.size, type.size, name);
        } else {
            type = array::pad_strings(strings, texts);
        }
        values = texts;
    }
    writer->writer.put_elements(variable.id, box, type, values, ghost);
}

}  // namespace

array::WriterOptions bindings::writer_options(const muster_writer_options* given) {
    const muster_writer_options options = or_defaults(given);
    if (options.threads < 0) {
        fail(Fault::usage, "{} is no number of threads", options.threads);
    }
    return {.rank = options.rank,
            .writers = options.writers,
            .attributes = attributes_of(options.attributes, options.attribute_count),
            .level = level_of(options.level),
            .threads = static_cast<unsigned>(std::max(options.threads, 1)),
            .overwrite = overwrite_of(options.overwrite)};
}

muster_status muster_writer_open(muster_writer** writer, const char* path, const muster_writer_options* options) {
    return guard([&] {
        muster_writer*& place = cleared(writer);
        place = new muster_writer{.writer = array::Writer(need_text(path, "path"), writer_options(options))};
    });
}

muster_status muster_define(muster_writer* writer, const muster_variable* variable) {
    return guard([&] {
        const muster_variable& given = need(variable, "variable");
        array::Definition definition{
            .name = need_text(given.name, "variable's name"),
            .type = element_type(given.type),
            .shape = given.local != 0 ? coords_or_zeros(given.axes, nullptr) : coords(given.axes, given.shape, "shape"),
            .attributes = attributes_of(given.attributes, given.attribute_count),
            .constant = given.constant != 0,
            .local = given.local != 0};
        for (int axis = 0; given.axis_names != nullptr && axis < given.axes; ++axis) {
            definition.axis_names.push_back(need_text(given.axis_names[axis], "name of an axis"));
        }
        if (definition.type.kind == array::Kind::string) {
            definition.type = array::string_type;
        }
        if (given.fill != nullptr) {
            definition.fill = attribute_of({.name = "", .type = given.type, .values = given.fill}).elements;
        }
        const array::VariableId id = need(writer, "writer").writer.define(definition);
        writer->variables.emplace(array::bare_name(definition.name), muster_writer::Defined{id, definition.type});
    });
}

muster_status muster_set_tolerance(muster_writer* writer, const char* name, double tolerance) {
    return guard([&] { need(writer, "writer").writer.set_tolerance(defined(writer, name).id, tolerance); });
}

muster_status muster_set_keepbits(muster_writer* writer, const char* name, int bits) {
    return guard([&] { need(writer, "writer").writer.set_keepbits(defined(writer, name).id, bits); });
}

muster_status muster_reshape(muster_writer* writer, const char* name, int axes, const int64_t* shape) {
    return guard(
        [&] { need(writer, "writer").writer.reshape(defined(writer, name).id, coords(axes, shape, "shape")); });
}

muster_status muster_begin_step(muster_writer* writer, int64_t step) {
    return guard([&] { need(writer, "writer").writer.begin_step(step); });
}

muster_status muster_put(muster_writer* writer, const char* name, int axes, const int64_t* origin, const int64_t* shape,
                         const int64_t* ghost, muster_type type, const void* values, size_t size) {
    return guard([&] {
        const std::size_t width = element_type(type).size;
        if (size % width != 0) {
            fail(Fault::usage, "{} bytes are no whole number of elements of {}", size, width);
        }
        put_values(writer, name, {.origin = coords_or_zeros(axes, origin), .shape = coords(axes, shape, "shape")},
                   coords_or_zeros(axes, ghost), type,
                   elements_at(values, type, type == MUSTER_STRING ? 1 : size / width));
    });
}

muster_status muster_put_scalar(muster_writer* writer, const char* name, muster_type type, const void* value) {
    return guard([&] { put_values(writer, name, {}, {}, type, elements_at(value, type, 1)); });
}

muster_status muster_end_step(muster_writer* writer) {
    return guard([&] { need(writer, "writer").writer.end_step(); });
}

muster_status muster_writer_close(muster_writer** writer) {
    return guard([&] { take(writer, "writer")->writer.close(); });
}

muster_status muster_writer_abandon(muster_writer** writer) {
    return guard([&] { take(writer, "writer"); });
}
