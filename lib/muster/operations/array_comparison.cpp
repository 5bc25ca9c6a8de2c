#include <muster/operations/array_comparison.hpp>

#include <muster/array/numbers.hpp>
#include <muster/array/query/cell_comparison.hpp>

#include <fmt/core.h>

namespace muster::operations {
namespace {

using array::Attribute;
using array::Choice;

// Formats have different types for one number or text.
bool have_same_values(const Attribute& a, const Attribute& b) {
    const auto is_same = [&](std::size_t i) {
        if (a.type.is_text() || b.type.is_text()) {
            return a.type.is_text() && b.type.is_text() && array::text_of(a.element(i)) == array::text_of(b.element(i));
        }
        if (a.type == b.type) {
            return std::ranges::equal(a.element(i), b.element(i));
        }
        const auto number = array::to_number(a.type, a.element(i));
        return number && number == array::to_number(b.type, b.element(i));
    };
    for (std::size_t i = 0; a.count() == b.count() && i < a.count(); ++i) {
        if (!is_same(i)) {
            return false;
        }
    }
    return a.count() == b.count();
}

// A joined set of tiles has no name of its own until it is written.
bool is_blank_file_name(const Attribute& attribute) {
    return (attribute.name == "filename" || attribute.name == "file_name") && attribute.type.is_text() &&
           attribute.count() == 1 && array::text_of(attribute.elements).empty();
}

bool is_longer_history(const Attribute& earlier, const Attribute& later) {
    return earlier.name == "history" && earlier.type.is_text() && later.type.is_text() && earlier.count() == 1 &&
           later.count() > 0 && array::text_of(later.element(0)).starts_with(array::text_of(earlier.elements));
}

void add_lacking(const std::vector<Attribute>& from, const std::vector<Attribute>& to, const std::string& owner,
                 std::vector<std::string>& lacks) {
    std::map<std::string_view, const Attribute*> by_name;
    for (const Attribute& attribute : to) {
        by_name.emplace(array::bare_name(attribute.name), &attribute);
    }
    for (const Attribute& attribute : from) {
        const auto found = by_name.find(array::bare_name(attribute.name));
        if (!is_blank_file_name(attribute) &&
            (found == by_name.end() ||
             !(have_same_values(attribute, *found->second) || is_longer_history(attribute, *found->second)))) {
            lacks.push_back(fmt::format("the attribute '{}' of {}", attribute.name, owner));
        }
    }
}

std::string lacking_cells(const array::Dataset& earlier, const Choice& ours, const array::Dataset& later,
                          const Choice& theirs) {
    array::CellComparison cells(earlier.context(), std::nullopt, static_cast<double>(ours.steps.size()));
    cells.pass_over_holes_of_first();
    for (const array::Step step : ours.steps) {
        if (!std::ranges::binary_search(theirs.steps, step)) {
            return describe(ours.variable, step);
        }
        std::vector<array::JoinedField> others = join_fields(later, theirs, step);
        auto other = others.begin();
        for (array::JoinedField& block : join_fields(earlier, ours, step)) {
            other = std::find_if(other, others.end(),
                                 [&](const array::JoinedField& s) { return s.writer == block.writer; });
            if (other == others.end() || other->shape != block.shape || other->window != block.window) {
                return describe(ours.variable, step) + " in its shape";
            }
            cells.add({earlier, ours, std::move(block)}, {later, theirs, std::move(*other++)});
        }
    }
    const std::vector<array::Difference> found = cells.result();
    return found.empty() ? "" : "values of " + describe(ours.variable, found.front().step);
}

}  // namespace

std::vector<std::string> lacking_details(const array::Variable& from, const array::Variable& to) {
    const std::string owner = fmt::format("'{}'", from.name);
    std::vector<std::string> lacks;
    if (!from.type.matches(to.type)) {
        lacks.push_back("the type of " + owner);
    }
    for (const std::string& name : from.axis_names) {
        if (!name.empty() && std::ranges::count(to.axis_names, name) == 0) {
            lacks.push_back(fmt::format("the axis name '{}' of {}", name, owner));
        }
    }
    if (!from.fill.empty() && std::ranges::count(array::fill_values(to), from.fill) == 0 &&
        !(from.type.is_text() && array::text_of(from.fill) == array::text_of(to.fill))) {
        lacks.push_back("the fill value of " + owner);
    }
    add_lacking(from.attributes, to.attributes, owner, lacks);
    return lacks;
}

std::vector<std::string> lacking_details(const array::Dataset& from, const array::Dataset& to) {
    std::vector<std::string> lacks;
    add_lacking(from.attributes(), to.attributes(), "the file", lacks);
    return lacks;
}

std::string lacking_from(const array::Dataset& earlier, const array::Dataset& later) {
    const array::Selection all = array::select(later, {});
    std::vector<std::string> details = lacking_details(earlier, later);
    for (const Choice& ours : array::select(earlier, {}).choices) {
        const std::optional<std::size_t> number = later.find(ours.variable.name);
        if (!number) {
            return fmt::format("'{}'", ours.variable.name);
        }
        const Choice& theirs = all.choices.at(*number);
        if (!ours.variable.type.matches(theirs.variable.type)) {
            return fmt::format("'{}' as {}", ours.variable.name, ours.variable.type.name());
        }
        if (std::string cells = lacking_cells(earlier, ours, later, theirs); !cells.empty()) {
            return cells;
        }
        std::ranges::move(lacking_details(ours.variable, theirs.variable), std::back_inserter(details));
    }
    return details.empty() ? "" : details.front();
}

}  // namespace muster::operations
