#include <muster/formats/array/adios/contents.hpp>

#include <muster/base/fail.hpp>
#include <muster/formats/array/adios/attributes.hpp>

#include <set>

namespace muster::formats::adios {
namespace {

// Holds what ADIOS2 lists against what the set's own metadata has.
void account_for_names(const Context& context, const Layout& layout, protocol::Listing& survey,
                       array::Contents& contents) {
    std::set<std::string_view> listed(survey.unreadable.begin(), survey.unreadable.end());
    const auto leave_out = [&](const std::string& name, std::string_view cause) {
        context.omit(fmt::format("{}: '{}' {}; left out", layout.path, name, cause));
        contents.lacks_arrays = true;
    };
    for (const std::string& name : survey.unreadable) {
        leave_out(name, "is of a type that muster lacks");
    }
    std::set<std::string_view> attributes = listed;
    for (const protocol::Attribute& attribute : survey.attributes) {
        attributes.insert(attribute.name);
    }
    for (const auto& [name, history] : layout.attributes.by_name()) {
        if (!attributes.contains(name)) {
            contents.account.omit(fmt::format("ADIOS2 does not show the attribute '{}', which is left out", name));
        }
    }
    for (const protocol::Variable& variable : survey.variables) {
        listed.insert(variable.name);
    }
    for (const auto& [name, declaration] : layout.declarations) {
        if (declaration.changes_type) {
            leave_out(name, "changes its type");
        } else if (declaration.is_struct && !listed.contains(name)) {
            leave_out(name, "is of a type that muster lacks");
        } else if (!listed.contains(name)) {
            contents.account.omit(fmt::format("ADIOS2 does not show the variable '{}', which is left out", name));
        } else if (declaration.is_derived) {
            contents.account.omit(fmt::format("the expression from which '{}' is derived is left out", name));
        }
    }
    std::erase_if(survey.variables, [&](const protocol::Variable& variable) {
        const auto found = layout.declarations.find(variable.name);
        return found != layout.declarations.end() && found->second.changes_type;
    });
}

}  // namespace

array::Contents contents_of(const Context& context, const Layout& layout, protocol::Listing& survey) {
    array::Contents contents{.format = "bp", .cut_short = layout.end.has_value(), .account = layout.account};
    account_for_names(context, layout, survey, contents);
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
    std::map<std::string_view, const array::Variable*> by_name;
    for (const array::Variable& variable : contents.variables) {
        if (const auto [other, is_new] = by_name.emplace(array::bare_name(variable.name), &variable); !is_new) {
            fail(Fault::limit, "{}: has both '{}' and '{}', which are one name to muster", layout.path,
                 other->second->name, variable.name);
        }
    }
    if (layout.index) {
        survey.histories = layout.attributes.of_the_changed();
    }
    add_attributes(survey, contents);
    check(flaw_in(contents.attributes));
    for (const array::Variable& variable : contents.variables) {
        check(flaw_in(variable));
    }
    contents.account.close();
    return contents;
}

}  // namespace muster::formats::adios
