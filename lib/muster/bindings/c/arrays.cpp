// What a ready step holds, for both kinds of reader.

#include <muster/bindings/c/boundary.hpp>
#include <muster/bindings/c/elements.hpp>
#include <muster/bindings/c/handles.hpp>

using namespace muster;
using namespace muster::bindings;

namespace {

const array::Reader& arrays(muster_reader* reader) {
    return need(reader, "reader").finished ? reader->finished->arrays : reader->steps->arrays();
}

array::Step step_of(muster_reader* reader) {
    return need(reader, "reader").finished ? reader->finished->step : reader->steps->step();
}

const array::Variable& variable_of(muster_reader* reader, const char* name) {
    return arrays(reader).variable(need_text(name, "variable's name"));
}

bool is_in_step(muster_reader* reader, const array::Variable& variable) {
    return variable.constant || arrays(reader).has_values(variable.name, step_of(reader));
}

std::vector<muster_attribute> views_of(const std::vector<array::Attribute>& attributes) {
    std::vector<muster_attribute> views;
    for (const array::Attribute& attribute : attributes) {
        views.push_back({.name = attribute.name.c_str(),
                         .type = type_code(attribute.type),
                         .values = attribute.elements.data(),
                         .count = attribute.count(),
                         .is_list = attribute.is_list ? 1 : 0});
    }
    return views;
}

const muster_reader::Description& description_of(muster_reader* reader, const array::Variable& variable) {
    auto& known = reader->lent.descriptions;
    if (!known.contains(variable.name)) {
        muster_reader::Description description{.fill = variable.fill, .attributes = views_of(variable.attributes)};
        description.fill.push_back(0);
        if (!variable.local && is_in_step(reader, variable)) {
            description.shape = arrays(reader).shape(variable.name, step_of(reader));
            description.shape->reserve(1);  // A scalar's is not null either.
        }
        for (const std::string& name : variable.axis_names) {
            description.axis_names.push_back(name.c_str());
        }
        known.emplace(variable.name, std::move(description));
    }
    return known.at(variable.name);
}

const std::vector<array::Values>& blocks_of(muster_reader* reader, const char* name) {
    const array::Variable& variable = variable_of(reader, name);
    muster_reader::Lent& lent = reader->lent;
    if (lent.blocks_name != variable.name) {
        lent.blocks_name.reset();
        lent.blocks.clear();
        if (is_in_step(reader, variable)) {
            lent.blocks = arrays(reader).read_blocks(name, step_of(reader));
        }
        lent.blocks_name = variable.name;
    }
    return lent.blocks;
}

// Leaves the buffer alone if it throws.
void deliver(const char* name, const array::ElementType& type, ByteView elements, muster_type code, void* buffer,
             std::size_t size) {
    array::ElementType wanted = element_type(code);
    Bytes texts;
    if (wanted.kind == array::Kind::string && type.is_text()) {
        std::vector<std::string> strings;
        for (std::size_t at = 0; at < elements.size(); at += type.size) {
            strings.emplace_back(array::text_of(elements.subspan(at, type.size)));
        }
        if (code == MUSTER_STRING) {
            if (strings.size() != 1) {
                fail(Fault::usage, "'{}' has {} strings, so it needs MUSTER_STRINGS(width)", name, strings.size());
            }
            wanted.size = strings.front().size() + 1;
        }
        texts = padded(strings, wanted.size, wanted.size - 1, name);
        elements = texts;
    } else if (wanted != type) {
        fail(Fault::usage, "'{}' is {}, not {}", name, type.name(), wanted.name());
    }
    if (size < elements.size()) {
        fail(Fault::usage, "'{}' needs {} bytes, and the buffer has {}", name, elements.size(), size);
    }
    std::ranges::copy(elements, need(static_cast<std::uint8_t*>(buffer), elements.size(), "buffer").begin());
}

}  // namespace

muster_status muster_step(muster_reader* reader, int64_t* step) {
    return guard([&] { need(step, "place for the step") = step_of(reader); });
}

muster_status muster_variable_count(muster_reader* reader, size_t* count) {
    return guard([&] { need(count, "place for the count") = arrays(reader).variables().size(); });
}

muster_status muster_variable_name(muster_reader* reader, size_t index, const char** name) {
    return guard(
        [&] { need(name, "place for the name") = item(arrays(reader).variables(), index, "variables").name.c_str(); });
}

muster_status muster_inquire(muster_reader* reader, const char* name, muster_variable* variable) {
    return guard([&] {
        const array::Variable& found = variable_of(reader, name);
        const muster_reader::Description& lists = description_of(reader, found);
        need(variable, "place for the variable") = {
            .name = found.name.c_str(),
            .type = found.type.kind == array::Kind::string ? MUSTER_STRING : type_code(found.type),
            .axes = static_cast<int>(found.axes),
            .shape = lists.shape ? lists.shape->data() : nullptr,
            .axis_names = lists.axis_names.empty() ? nullptr : lists.axis_names.data(),
            .fill = found.fill.empty() ? nullptr : lists.fill.data(),
            .attributes = lists.attributes.data(),
            .attribute_count = lists.attributes.size(),
            .constant = found.constant ? 1 : 0,
            .local = found.local ? 1 : 0};
    });
}

muster_status muster_has_values(muster_reader* reader, const char* name, int* has_values) {
    return guard([&] {
        const std::string wanted(array::bare_name(need_text(name, "variable's name")));
        need(has_values, "place for the answer") =
            std::ranges::any_of(arrays(reader).variables(), [&](const array::Variable& variable) {
                return array::bare_name(variable.name) == wanted && is_in_step(reader, variable);
            });
    });
}

muster_status muster_attributes(muster_reader* reader, const muster_attribute** attributes, size_t* count) {
    return guard([&] {
        auto& views = need(reader, "reader").lent.attributes;
        if (!views) {
            views = views_of(arrays(reader).attributes());
        }
        need(attributes, "place for the attributes") = views->data();
        need(count, "place for the count") = views->size();
    });
}

muster_status muster_string_width(muster_reader* reader, const char* name, size_t* width) {
    return guard([&] {
        if (const array::ElementType& type = variable_of(reader, name).type; !type.is_text()) {
            fail(Fault::usage, "'{}' is {}, not text", name, type.name());
        }
        need(width, "place for the width") = arrays(reader).read(name, step_of(reader)).type.size + 1;
    });
}

muster_status muster_read(muster_reader* reader, const char* name, int axes, const int64_t* origin,
                          const int64_t* shape, muster_type type, void* buffer, size_t size) {
    return guard([&] {
        const std::string& found = variable_of(reader, name).name;
        const array::Step step = step_of(reader);
        const array::Box box = origin == nullptr && shape == nullptr
                                   ? array::Box::whole(arrays(reader).shape(found, step))
                                   : array::Box{coords_or_zeros(axes, origin), coords(axes, shape, "shape")};
        const array::Values values = arrays(reader).read(found, step, box);
        deliver(name, values.type, values.elements, type, buffer, size);
    });
}

muster_status muster_read_strided(muster_reader* reader, const char* name, int axes, const int64_t* origin,
                                  const int64_t* shape, const int64_t* strides, muster_type type, void* buffer,
                                  size_t size) {
    return guard([&] {
        const array::Variable& variable = variable_of(reader, name);
        const array::Box box{coords_or_zeros(axes, origin), coords(axes, shape, "shape")};
        const array::Coords apart = strides == nullptr ? array::Coords() : coords(axes, strides, "list of strides");
        if (variable.type.is_text()) {
            const array::Values values = arrays(reader).read(name, step_of(reader), box, apart);
            deliver(name, values.type, values.elements, type, buffer, size);
        } else {
            arrays(reader).read_elements(need(static_cast<std::uint8_t*>(buffer), size, "buffer"), element_type(type),
                                         name, step_of(reader), box, apart);
        }
    });
}

muster_status muster_read_attribute(muster_reader* reader, const char* variable, const char* name, muster_type type,
                                    void* buffer, size_t size, size_t* count) {
    return guard([&] {
        const auto& all = variable == nullptr ? arrays(reader).attributes() : variable_of(reader, variable).attributes;
        const auto found = std::ranges::find(all, need_text(name, "attribute's name"), &array::Attribute::name);
        if (found == all.end()) {
            fail(Fault::usage, "there is no attribute '{}' of {}", name, variable == nullptr ? "the job" : variable);
        }
        if (count != nullptr) {
            *count = found->count();
        }
        deliver(name, found->type, found->elements, type, buffer, size);
    });
}

muster_status muster_block_count(muster_reader* reader, const char* name, size_t* count) {
    return guard([&] { need(count, "place for the count") = blocks_of(reader, name).size(); });
}

muster_status muster_inquire_block(muster_reader* reader, const char* name, size_t index, muster_block* block) {
    return guard([&] {
        const array::Values& values = item(blocks_of(reader, name), index, "blocks");
        array::ElementType type = values.type;
        type.size += type.kind == array::Kind::string ? 1 : 0;
        need(block, "place for the block") = {
            .rank = values.rank, .type = type_code(type), .axes = static_cast<int>(values.shape.size())};
        std::ranges::copy(values.shape, block->shape);
    });
}

muster_status muster_read_block(muster_reader* reader, const char* name, size_t index, muster_type type, void* buffer,
                                size_t size) {
    return guard([&] {
        const array::Values& values = item(blocks_of(reader, name), index, "blocks");
        deliver(name, values.type, values.elements, type, buffer, size);
    });
}
