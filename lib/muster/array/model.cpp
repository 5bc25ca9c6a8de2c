#include <muster/array/model.hpp>

#include <muster/base/fail.hpp>

#include <set>

namespace muster::array {

ElementType pad_strings(std::span<const std::string> texts, Bytes& elements) {
    ElementType type = string_type;
    for (const std::string& text : texts) {
        if (text.find('\0') != std::string::npos) {
            fail(Fault::usage, "a string cannot hold a NUL; fixed-width characters can");
        }
        type.size = std::max(type.size, text.size());
    }
    if (!type.is_valid()) {
        fail(Fault::limit, "a string of {} bytes is past the limit of {}", type.size, max_element_size);
    }
    elements.clear();
    for (const std::string& text : texts) {
        std::uint8_t* element = elements.extend(type.size);
        std::fill(std::ranges::copy(as_bytes(text), element).out, element + type.size, 0);
    }
    return type;
}

std::string_view text_of(ByteView element) {
    const std::string_view text = as_text(element);
    return text.substr(0, text.find_last_not_of('\0') + 1);
}

Attribute Attribute::text(std::string name, const std::string& value) {
    Attribute one = texts(std::move(name), {value});
    one.is_list = false;
    return one;
}

Attribute Attribute::texts(std::string name, const std::vector<std::string>& values) {
    Attribute list{.name = std::move(name), .is_list = true};
    list.type = pad_strings(values, list.elements);
    return list;
}

std::string_view bare_name(std::string_view name) {
    return name.substr(std::min(name.find_first_not_of('/'), name.size()));
}

std::string describe(const Variable& variable, Step step) {
    return step == no_step ? fmt::format("'{}'", variable.name) : fmt::format("'{}' at step {}", variable.name, step);
}

std::string flaw_in(const Variable& variable) {
    if (bare_name(variable.name).empty() || variable.name.size() > max_name_size) {
        return fmt::format("a variable's name must have 1 to {} bytes", max_name_size);
    }
    if (!variable.type.is_valid()) {
        return fmt::format("'{}' has an element type that does not exist", variable.name);
    }
    if (variable.axes > max_axes) {
        return fmt::format("'{}' has {} axes, past the limit of {}", variable.name, variable.axes, max_axes);
    }
    if (!variable.axis_names.empty() && variable.axis_names.size() != variable.axes) {
        return fmt::format("'{}' has {} axes and {} axis names", variable.name, variable.axes,
                           variable.axis_names.size());
    }
    if (std::ranges::any_of(variable.axis_names, [](const std::string& name) { return name.size() > max_name_size; })) {
        return fmt::format("the name of an axis of '{}' is past the limit of {} bytes", variable.name, max_name_size);
    }
    if (!variable.fill.empty() && !variable.type.matches({.kind = variable.type.kind, .size = variable.fill.size()})) {
        return fmt::format("the fill value of '{}' is not one {}", variable.name, variable.type.name());
    }
    return flaw_in(variable.attributes);
}

std::string flaw_in(const std::vector<Attribute>& attributes) {
    std::set<std::string_view> names;
    for (const Attribute& attribute : attributes) {
        if (attribute.name.size() > max_name_size) {
            return fmt::format("an attribute's name is past the limit of {} bytes", max_name_size);
        }
        if (!attribute.type.is_valid() || attribute.elements.size() % attribute.type.size != 0 ||
            (!attribute.is_list && attribute.count() != 1)) {
            return fmt::format("the value of attribute '{}' does not fit its type", attribute.name);
        }
        if (!names.insert(attribute.name).second) {
            return fmt::format("attribute '{}' is given twice", attribute.name);
        }
    }
    return {};
}

std::string flaw_in(const Identity& identity) {
    const bool in_range = identity.rank >= no_rank && identity.rank <= max_rank && identity.writers >= 0 &&
                          identity.writers <= max_rank + 1;
    if (!in_range || (identity.writers > 0 && (identity.rank == no_rank || identity.rank >= identity.writers))) {
        return fmt::format("there is no rank {} among {} writers", identity.rank, identity.writers);
    }
    return {};
}

}  // namespace muster::array
