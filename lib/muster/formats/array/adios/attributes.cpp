#include <muster/formats/array/adios/attributes.hpp>

#include <muster/array/view.hpp>

#include <fmt/core.h>

#include <map>

namespace muster::formats::adios {
namespace {

using array::Attribute;

Attribute convert(const protocol::Attribute& found, Account& account) {
    Attribute attribute{.name = found.name, .type = found.type};
    if (found.type.is_text()) {
        std::vector<std::string> texts;
        for (const std::string& text : found.elements) {
            texts.emplace_back(as_text(native_elements(found.type, text)));
            if (is_cut_at_a_nul(found.type, text)) {
                account.omit(fmt::format("what follows a NUL in the attribute '{}' is left out", found.name));
            }
        }
        attribute = Attribute::texts(found.name, texts);
    } else {
        for (const std::string& element : found.elements) {
            attribute.elements.append(native_elements(found.type, element));
        }
    }
    attribute.is_list = found.is_list || found.elements.size() != 1;
    return attribute;
}

std::vector<Attribute> lists_of(const protocol::History& history, Account& account) {
    const std::string& path = history.front().name;
    const std::size_t leaf = path.rfind('/') + 1;
    const auto named = [&](std::string_view prefix) { return std::string(path).insert(leaf, prefix); };
    protocol::Attribute values{.name = path, .type = history.front().type, .is_list = true};
    std::vector<std::int64_t> steps;
    std::vector<std::int64_t> counts;
    for (const protocol::Attribute& value : history) {
        if (value.type != values.type) {
            account.omit(fmt::format("the attribute '{}' changes its type, and only one value is kept", path));
            return {};
        }
        values.elements.insert(values.elements.end(), value.elements.begin(), value.elements.end());
        steps.push_back(value.step);
        counts.push_back(std::ssize(value.elements));
    }
    std::vector lists{convert(values, account), Attribute::numbers(named("muster_since_"), steps),
                      Attribute::numbers(named("muster_counts_"), counts)};
    lists.front().name = named("muster_values_");
    return lists;
}

// "fields/T/units" belongs to the variable with the longest name that it begins with, or else to the file.
void attach(Attribute attribute, const std::map<std::string_view, array::Variable*>& variables,
            array::Contents& contents) {
    for (std::string_view owner = attribute.name; owner.find('/') != std::string_view::npos;) {
        owner = owner.substr(0, owner.rfind('/'));
        if (const auto found = variables.find(array::bare_name(owner)); found != variables.end()) {
            array::Variable& variable = *found->second;
            attribute.name.erase(0, owner.size() + 1);
            if (attribute.name == "_FillValue" && attribute.type == variable.type && attribute.count() == 1) {
                variable.fill = attribute.elements;
            } else {
                variable.attributes.push_back(std::move(attribute));
            }
            return;
        }
    }
    contents.attributes.push_back(std::move(attribute));
}

}  // namespace

void add_attributes(const protocol::Listing& survey, array::Contents& contents) {
    std::map<std::string_view, array::Variable*> by_name;
    for (array::Variable& variable : contents.variables) {
        by_name.emplace(array::bare_name(variable.name), &variable);
    }
    for (const protocol::Attribute& attribute : survey.attributes) {
        attach(convert(attribute, contents.account), by_name, contents);
    }
    for (const protocol::History& history : survey.histories) {
        for (Attribute& list : lists_of(history, contents.account)) {
            attach(std::move(list), by_name, contents);
        }
    }
}

Bytes native_elements(const array::ElementType& type, std::string_view elements) {
    if (type.is_text()) {
        return Bytes(as_bytes(elements.substr(0, elements.find('\0'))));
    }
    Bytes bytes(as_bytes(elements));
    array::normalise(bytes, {.type = type});
    return bytes;
}

bool is_cut_at_a_nul(const array::ElementType& type, std::string_view elements) {
    return type.is_text() && array::text_of(as_bytes(elements)).find('\0') != std::string_view::npos;
}

}  // namespace muster::formats::adios
