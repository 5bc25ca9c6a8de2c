#include <muster/formats/array/gridded/inventory.hpp>

#include <muster/array/element_text.hpp>
#include <muster/base/io/zero_tail.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/array/gridded/marks.hpp>
#include <muster/formats/array/gridded/paths.hpp>

#include <fmt/core.h>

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
    const auto drop = [&](std::string_view one) {
        return std::erase_if(attributes, [&](const Attribute& attribute) { return attribute.name == one; }) > 0;
    };
    if (drop(name)) {
        for (const std::string_view mark : {marks::type_of, marks::shape_of, marks::form_of}) {
            drop(marks::name_for(mark, name));
        }
    }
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

Bytes stated_fill(const array::Variable& variable) {
    for (const std::string_view name : {"_FillValue", "missing_value"}) {
        const Attribute* given = find_attribute(variable.attributes, name);
        if (given == nullptr || given->count() == 0 || given->type.is_text() != variable.type.is_text()) {
            continue;
        }
        const ByteView element = given->element(0);
        const bool is_flag = variable.type.kind == array::Kind::boolean && element.size() == 1 && element[0] <= 1;
        if (given->type.matches(variable.type) || is_flag) {
            return Bytes(element);
        }
        if (const std::optional<Bytes> fill = array::element_of(*given, variable.type)) {
            return *fill;
        }
    }
    return {};
}

std::string reserved_name_text(std::string_view name) {
    return fmt::format("the attribute '{}' is not carried as it is: muster reserves its name", name);
}

const Dimension* dimension_seen_from(const Inventory& inventory, const std::string& group, const std::string& name) {
    const auto find = [&](const std::string& within) {
        return std::ranges::find(inventory.dimensions, gridded::path_in(within, name), &Dimension::name);
    };
    const auto home = gridded::nearest_group(
        group, [&](const std::string& within) { return find(within) != inventory.dimensions.end(); });
    return home ? &*find(*home) : nullptr;
}

bool has_records(const Inventory& inventory, const StoredArray& stored, const std::string& records) {
    if (records.empty() || stored.variable.axis_names.empty() || stored.variable.axis_names.front() != records) {
        return false;
    }
    const Dimension* dimension = dimension_seen_from(inventory, gridded::group_of(stored.variable.name), records);
    return dimension != nullptr && dimension->unlimited;
}

void account_for_tail(Inventory& inventory, std::uint64_t end) {
    if (end < inventory.file->size() && end < ZeroTail(*inventory.file).start()) {
        inventory.account.omit("the bytes after the end that its header states are left out");
    }
}

}  // namespace muster::formats
