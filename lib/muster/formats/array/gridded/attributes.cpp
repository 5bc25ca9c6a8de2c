#include <muster/formats/array/gridded/attributes.hpp>

#include <muster/array/element_text.hpp>
#include <muster/base/fail.hpp>
#include <muster/formats/array/gridded/marks.hpp>

namespace muster::formats::gridded {
namespace {

using array::Attribute;
using array::type_of;

// A mark that its source did not understand would be believed in the output, where it means something else.
bool drop_stale_mark(const Context& context, const Attribute& attribute) {
    for (const std::string_view mark :
         {marks::steps, marks::offset, marks::count, marks::shape, marks::dimensions, marks::step_numbers, marks::rank,
          marks::ranks, marks::added_axis, marks::first_step, marks::nan_for, marks::for_viewers}) {
        if (attribute.name == mark) {
            context.omit(fmt::format("the attribute '{}' is muster's own, and is not copied", mark));
            return true;
        }
    }
    return false;
}

bool is_one_text(const Attribute& attribute) { return attribute.type.is_text() && attribute.count() == 1; }

void renumber_axes(const array::Choice& choice, std::vector<Attribute>& attributes) {
    const auto mark = std::ranges::find(attributes, marks::axes, &Attribute::name);
    if (mark == attributes.end() || choice.subscripts.empty()) {
        return;
    }
    const std::vector<marks::AxisFact> facts = marks::parse_axes(array::text_of(mark->elements));
    std::vector<marks::AxisFact> kept;
    for (std::size_t axis = 0, number = 0; axis < choice.variable.axes; number += keeps_axis(choice, axis++) ? 1 : 0) {
        for (const marks::AxisFact& fact : facts) {
            if (fact.axis == axis && keeps_axis(choice, axis)) {
                kept.push_back({number, fact.word, fact.value});
            }
        }
    }
    *mark = marks::axes_attribute(kept);
    if (kept.empty()) {
        attributes.erase(mark);
    }
}

}  // namespace

std::vector<Attribute> attributes_of(const Context& context, const array::Choice& choice, const Bytes& fill_value) {
    const array::Variable& variable = choice.variable;
    std::vector<Attribute> attributes = variable.attributes;
    renumber_axes(choice, attributes);
    std::erase_if(attributes, [&](const Attribute& attribute) { return drop_stale_mark(context, attribute); });
    const Attribute fill{.name = std::string(fill_attribute),
                         .type = {.kind = variable.type.kind, .size = fill_value.size()},
                         .elements = fill_value};
    const auto has_fill = [&](std::string_view name) {
        const Attribute* attribute = find_attribute(attributes, name);
        return attribute != nullptr && element_of(*attribute, variable.type) == element_of(fill, variable.type);
    };
    if (fill_value.empty() || has_fill(fill_attribute) || has_fill(missing_attribute)) {
        return attributes;
    }
    // Holes are given the fill value, so that is the one which readers must know.
    if (std::erase_if(attributes, [](const Attribute& attribute) { return attribute.name == fill_attribute; }) > 0) {
        context.omit(fmt::format("'{}': its fill value replaces the attribute {}, which says otherwise", variable.name,
                                 fill_attribute));
    }
    attributes.insert(attributes.begin(), fill);
    return attributes;
}

std::string step_axis_name(const std::vector<Attribute>& file_attributes) {
    const Attribute* name = find_attribute(file_attributes, array::step_axis_attribute);
    return name != nullptr && is_one_text(*name) ? std::string(array::text_of(name->elements)) : "";
}

void place_file_attributes(const Context& context, const std::vector<Attribute>& attributes, const PlanOptions& options,
                           Plan& plan) {
    std::vector<Attribute>& root = plan.groups.at("");
    for (Attribute attribute : attributes) {
        if (attribute.name == array::step_axis_attribute || drop_stale_mark(context, attribute)) {
            continue;
        }
        if ((attribute.name == "filename" || attribute.name == "file_name") && is_one_text(attribute) &&
            array::text_of(attribute.elements).empty()) {
            attribute = Attribute::text(attribute.name, options.file_name);
        }
        const auto group = plan.groups.find(group_of(array::bare_name(attribute.name)));
        if (const auto path = marks::subject_of(marks::dimension, attribute.name);
            path && is_one_text(attribute) && group != plan.groups.end()) {
            plan.dimensions[*path] = array::text_of(attribute.elements) == marks::unlimited_dimension;
        }
        if (group == plan.groups.end() || group->first.empty() ||
            find_attribute(group->second, leaf_of(attribute.name)) != nullptr) {
            root.push_back(std::move(attribute));
        } else if (leaf_of(attribute.name) != marks::group) {
            attribute.name = leaf_of(attribute.name);
            group->second.push_back(std::move(attribute));
        }
    }
    if (options.identity.writers > 0) {
        root.push_back(Attribute::number(std::string(marks::rank), options.identity.rank));
        root.push_back(Attribute::number(std::string(marks::ranks), options.identity.writers));
    }
}

void add_history(const std::string& line, Plan& plan) {
    std::vector<Attribute>& root = plan.groups.at("");
    const auto history = std::ranges::find(root, "history", &Attribute::name);
    if (line.empty()) {
        return;
    }
    if (history == root.end()) {
        root.push_back(Attribute::text("history", line));
    } else if (history->type.kind == array::Kind::string) {
        std::vector<std::string> texts;
        for (std::size_t i = 0; i < history->count(); ++i) {
            texts.emplace_back(array::text_of(history->element(i)));
        }
        if (history->is_list) {
            texts.push_back(line);
        } else {
            texts.front() += (texts.front().empty() || texts.front().ends_with('\n') ? "" : "\n") + line;
        }
        history->type = array::pad_strings(texts, history->elements);
    }
}

std::optional<Attribute> take_attribute(std::vector<Attribute>& attributes, std::string_view name) {
    const auto found = std::ranges::find(attributes, name, &Attribute::name);
    if (found == attributes.end()) {
        return std::nullopt;
    }
    Attribute taken = std::move(*found);
    attributes.erase(found);
    return taken;
}

std::map<std::string, Datatype> take_named_types(const std::string& group, std::vector<Attribute>& attributes) {
    std::map<std::string, Datatype> types;
    std::erase_if(attributes, [&](const Attribute& attribute) {
        const std::string name = marks::subject_of(marks::named_type, attribute.name).value_or("");
        const bool is_name = !name.empty() && name == leaf_of(name);
        const std::optional<Datatype> type = Datatype::parse(is_name ? array::text_of(attribute.elements) : "");
        return type && types.emplace(path_in(group, name), type->unnamed()).second;
    });
    return types;
}

}  // namespace muster::formats::gridded
