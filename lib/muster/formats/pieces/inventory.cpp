#include <muster/formats/pieces/inventory.hpp>

#include <muster/array/element_text.hpp>
#include <muster/base/parse.hpp>

namespace muster::formats {

using array::Attribute;

std::optional<array::Coords> integers_attribute(const std::vector<Attribute>& attributes, std::string_view name) {
    // Sums of a few of them must not overflow.
    constexpr std::int64_t largest = array::max_array_size / 4;
    const Attribute* found = find_attribute(attributes, name);
    if (found == nullptr || found->type.is_text()) {
        return std::nullopt;
    }
    array::Coords numbers;
    for (std::size_t i = 0; i < found->count(); ++i) {
        const std::optional<std::int64_t> number = found->type == array::type_of<std::int32_t>()
                                                       ? load<std::int32_t>(found->element(i).data())
                                                       : to_integer(to_text(found->type, found->element(i)));
        if (!number || *number > largest || *number < -largest) {
            return std::nullopt;
        }
        numbers.push_back(*number);
    }
    return numbers;
}

std::optional<std::int64_t> integer_attribute(const std::vector<Attribute>& attributes, std::string_view name) {
    const std::optional<array::Coords> numbers = integers_attribute(attributes, name);
    return numbers && numbers->size() == 1 ? std::optional(numbers->front()) : std::nullopt;
}

void drop_attribute(std::vector<Attribute>& attributes, std::string_view name) {
    std::erase_if(attributes, [&](const Attribute& attribute) { return attribute.name == name; });
}

Attribute attribute_of_characters(std::string name, ByteView characters) {
    const std::string_view text = array::text_of(characters);
    if (text.find('\0') == std::string_view::npos) {
        return Attribute::text(std::move(name), std::string(text));
    }
    return {.name = std::move(name),
            .type = {.kind = array::Kind::characters, .size = characters.size()},
            .elements = Bytes(characters)};
}

}  // namespace muster::formats
