#include <muster/array/conventions/meaning.hpp>

#include <muster/array/numbers.hpp>

namespace muster::array {

std::string_view other_meaning(const Variable& a, const Variable& b, bool both_are_whole) {
    if (a.fill == b.fill && a.attributes == b.attributes) {
        return "";
    }
    const auto counts = [&](bool a_has_it, bool b_has_it) { return both_are_whole || (a_has_it && b_has_it); };
    if (const Packing x = Packing::of(a), y = Packing::of(b);
        bytes_of(x) != bytes_of(y) && counts(!x.changes_nothing(), !y.changes_nothing())) {
        return "scale_factor or add_offset";
    }
    if (!a.type.is_text() && counts(!a.fill.empty(), !b.fill.empty()) &&
        (both_are_whole ? !std::ranges::is_permutation(fill_values(a), fill_values(b)) : a.fill != b.fill)) {
        return "fill value";
    }
    if (text_attribute(a.attributes, type_attribute) != text_attribute(b.attributes, type_attribute) &&
        counts(find_attribute(a.attributes, type_attribute) != nullptr,
               find_attribute(b.attributes, type_attribute) != nullptr)) {
        return "definition of its type";
    }
    const std::string_view x = text_attribute(a.attributes, "units");
    const std::string_view y = text_attribute(b.attributes, "units");
    const auto is_time = [](std::string_view units) { return units.find(" since ") != std::string_view::npos; };
    return x != y && is_time(x) && is_time(y) ? "unit or origin of time" : "";
}

}  // namespace muster::array
