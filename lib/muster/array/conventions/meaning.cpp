#include <muster/array/conventions/meaning.hpp>

#include <muster/array/conventions/time_units.hpp>
#include <muster/array/conventions/units.hpp>
#include <muster/array/conventions/unpacking.hpp>

#include <fmt/format.h>

namespace muster::array {

bool have_other_units(const Variable& a, const Variable& b) {
    const std::string_view x = text_attribute(a.attributes, "units");
    const std::string_view y = text_attribute(b.attributes, "units");
    if (x.empty() || y.empty()) {
        return false;
    }
    if (!is_time_units(x) && !is_time_units(y)) {
        return !are_same_units(x, y);
    }
    const Variable plain;
    const std::optional<TimeUnits> first = TimeUnits::of(plain, a);
    const std::optional<TimeUnits> second = TimeUnits::of(plain, b);
    return !first || !second || !first->stores_as(*second);
}

std::string units_text(const Variable& variable) {
    const std::string_view calendar = text_attribute(variable.attributes, "calendar");
    return fmt::format("{}{}", text_attribute(variable.attributes, "units"),
                       calendar.empty() ? "" : fmt::format(" ({})", calendar));
}

std::optional<OtherMeaning> other_meaning(const Variable& a, const Variable& b, bool both_are_whole) {
    if (a.fill == b.fill && a.attributes == b.attributes) {
        return std::nullopt;
    }
    if (have_other_units(a, b)) {
        return OtherMeaning{fmt::format("has the units '{}', and not '{}' as", units_text(a), units_text(b))};
    }
    const auto counts = [&](bool a_has_it, bool b_has_it) { return both_are_whole || (a_has_it && b_has_it); };
    if (text_attribute(a.attributes, type_attribute) != text_attribute(b.attributes, type_attribute) &&
        counts(find_attribute(a.attributes, type_attribute) != nullptr,
               find_attribute(b.attributes, type_attribute) != nullptr)) {
        return OtherMeaning{"has another definition of its type than"};
    }
    if (const Packing x = Packing::of(a), y = Packing::of(b);
        bytes_of(x) != bytes_of(y) && counts(!x.changes_nothing(), !y.changes_nothing())) {
        return OtherMeaning{"has another scale_factor or add_offset than", true};
    }
    if (both_are_whole && number_type_of(a).kind != number_type_of(b).kind) {
        return OtherMeaning{"has another _Unsigned than", true};
    }
    if (!a.type.is_text() && counts(!a.fill.empty(), !b.fill.empty()) &&
        (both_are_whole ? !std::ranges::is_permutation(fill_values(a), fill_values(b)) : a.fill != b.fill)) {
        return OtherMeaning{"has another fill value than", true};
    }
    if (const ValidRange x = valid_range_of(a), y = valid_range_of(b); x != y && counts(x.is_stated(), y.is_stated())) {
        return OtherMeaning{"has another valid range than", true, true};
    }
    return std::nullopt;
}

}  // namespace muster::array
