#include <muster/bindings/c/elements.hpp>

#include <muster/bindings/c/boundary.hpp>

#include <cstring>

namespace muster::bindings {
namespace {

std::size_t axis_count(int axes) {
    static_assert(MUSTER_MAX_AXES == array::max_axes);
    if (axes < 0 || axes > MUSTER_MAX_AXES) {
        fail(Fault::usage, "an array has from 0 to {} axes, not {}", MUSTER_MAX_AXES, axes);
    }
    return axes;
}

}  // namespace

array::ElementType element_type(muster_type type) {
    const array::ElementType result{.kind = static_cast<array::Kind>(MUSTER_KIND(type)),
                                    .size = type == MUSTER_STRING ? 1 : MUSTER_SIZE(type)};
    if (!result.is_valid()) {
        fail(Fault::usage, "{} is no element type", type);
    }
    return result;
}

muster_type type_code(const array::ElementType& type) {
    return MUSTER_TYPE(static_cast<int>(type.kind), static_cast<int>(type.size));
}

array::Coords coords(int axes, const std::int64_t* list, const char* what) {
    const std::span all = need(list, axis_count(axes), what);
    return {all.begin(), all.end()};
}

array::Coords coords_or_zeros(int axes, const std::int64_t* list) {
    return list == nullptr ? array::Coords(axis_count(axes), 0) : coords(axes, list, "list");
}

ByteView elements_at(const void* values, muster_type type, std::size_t count) {
    std::size_t width = element_type(type).size;
    if (type == MUSTER_STRING) {
        if (count != 1) {
            fail(Fault::usage, "MUSTER_STRING is one string; several need MUSTER_STRINGS(width)");
        }
        width = std::strlen(&need(static_cast<const char*>(values), "string")) + 1;
    }
    if (count > array::max_array_size / width) {
        fail(Fault::usage, "{} elements are too many", count);
    }
    return need(static_cast<const std::uint8_t*>(values), count * width, "pointer to the values");
}

std::vector<std::string> strings_in(ByteView elements, std::size_t width) {
    std::vector<std::string> texts;
    for (std::size_t at = 0; at < elements.size(); at += width) {
        const auto* text = reinterpret_cast<const char*>(&elements[at]);
        texts.emplace_back(text, ::strnlen(text, width));
    }
    return texts;
}

Bytes padded(const std::vector<std::string>& texts, std::size_t width, std::size_t longest, std::string_view name) {
    Bytes elements;
    for (std::string text : texts) {
        if (text.size() > longest) {
            fail(Fault::usage, "'{}' has a text of {} bytes, and there is room for {}", name, text.size(), longest);
        }
        text.resize(width);
        elements.append(as_bytes(text));
    }
    return elements;
}

}  // namespace muster::bindings

muster_type muster_long_double() { return muster::bindings::type_code(muster::array::type_of<long double>()); }
