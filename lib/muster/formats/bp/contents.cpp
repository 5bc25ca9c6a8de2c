#include <muster/formats/bp/contents.hpp>

#include <muster/base/fail.hpp>

#include <set>

namespace muster::formats::bp {
namespace {

array::Attribute convert(const protocol::Attribute& found) {
    array::Attribute attribute{.name = found.name, .type = found.type};
    if (found.type.is_text()) {
        std::vector<std::string> texts;
        for (const std::string& text : found.elements) {
            texts.emplace_back(as_text(native_elements(found.type, text)));
        }
        attribute = array::Attribute::texts(found.name, texts);
    } else {
        for (const std::string& element : found.elements) {
            attribute.elements.append(native_elements(found.type, element));
        }
    }
    attribute.is_list = found.is_list || found.elements.size() != 1;
    return attribute;
}

// "fields/T/units" belongs to the variable with the longest name that it begins with, or else to the file.
void attach(array::Attribute attribute, const std::map<std::string_view, array::Variable*>& variables,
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

Bytes native_elements(const array::ElementType& type, std::string_view elements) {
    if (type.is_text()) {
        return Bytes(as_bytes(elements.substr(0, elements.find('\0'))));
    }
    Bytes bytes(as_bytes(elements));
    array::normalise(bytes, {.type = type});
    return bytes;
}

array::Contents contents_of(const Context& context, const Layout& layout, protocol::Survey& survey) {
    array::Contents contents{.format = "bp", .cut_short = layout.end.has_value()};
    const auto is_lost = [&](array::Step step) { return layout.end && step >= *layout.end; };
    const auto check = [&](const std::string& flaw) {
        if (!flaw.empty()) {
            fail(Fault::damaged, "{}: {}", layout.path, flaw);
        }
    };
    std::set<array::Step> steps;
    for (protocol::Variable& variable : survey.variables) {
        std::erase_if(variable.steps, is_lost);
        steps.insert(variable.steps.begin(), variable.steps.end());
    }
    std::erase_if(survey.variables, [](const protocol::Variable& variable) { return variable.steps.empty(); });
    // A step takes some bytes of metadata, even if nothing was written in it.
    check(static_cast<std::uint64_t>(survey.steps) > layout.metadata_size ? "it states too many steps" : "");
    for (array::Step step = 0; layout.version > 3 && step < survey.steps && !is_lost(step); ++step) {
        steps.insert(step);
    }
    contents.steps.assign(steps.begin(), steps.end());
    contents.steps.resize(layout.is_flattened ? std::min<std::size_t>(steps.size(), 1) : steps.size());

    for (const protocol::Variable& found : survey.variables) {
        contents.variables.push_back(
            {.name = found.name, .type = found.type, .axes = found.axes, .local = found.local});
    }
    std::map<std::string_view, array::Variable*> by_name;
    for (array::Variable& variable : contents.variables) {
        if (const auto [other, is_new] = by_name.emplace(array::bare_name(variable.name), &variable); !is_new) {
            fail(Fault::limit, "{}: has both '{}' and '{}', which are one name to muster", layout.path,
                 other->second->name, variable.name);
        }
    }
    for (const protocol::Attribute& attribute : survey.attributes) {
        attach(convert(attribute), by_name, contents);
    }
    check(flaw_in(contents.attributes));
    for (const array::Variable& variable : contents.variables) {
        check(flaw_in(variable));
    }
    for (const std::string& name : survey.unreadable) {
        context.omit(fmt::format("{}: '{}' is of a type that muster lacks; left out", layout.path, name));
        contents.lacks_arrays = true;
    }
    return contents;
}

}  // namespace muster::formats::bp
