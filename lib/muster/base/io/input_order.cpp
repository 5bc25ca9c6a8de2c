#include <muster/base/io/input_order.hpp>

#include <muster/base/text/parse.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace muster {
namespace {

using Names = std::span<const std::string>;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Removes the leading digits from `text`, and returns them without leading zeros.
std::string_view take_number(std::string_view& text) {
    std::string_view digits{text.begin(), std::ranges::find_if_not(text, is_digit)};
    text.remove_prefix(digits.size());
    digits.remove_prefix(std::ranges::find_if(digits, [](char c) { return c != '0'; }) - digits.begin());
    return digits;
}

// Shells sort by bytes in the C locale. In others, digits sort before letters and punctuation may be passed over.
bool in_shell_order(std::span<const std::string> names) {
    const auto without_punctuation = [](std::string name) {
        std::erase_if(name, [](unsigned char c) { return std::ispunct(c) != 0; });
        return name;
    };
    const auto punctuation_first = [](std::string name) {
        std::ranges::replace_if(name, [](unsigned char c) { return std::ispunct(c) != 0; }, ' ');
        return name;
    };
    return std::ranges::is_sorted(names) || std::ranges::is_sorted(names, {}, without_punctuation) ||
           std::ranges::is_sorted(names, {}, punctuation_first);
}

// What is left of a name at each of its numbers, from that number on.
std::vector<std::string_view> at_each_number(std::string_view name) {
    std::vector<std::string_view> rests;
    for (std::size_t at = 0; at < name.size(); ++at) {
        if (is_digit(name[at]) && (at == 0 || !is_digit(name[at - 1]))) {
            rests.push_back(name.substr(at));
        }
    }
    return rests;
}

// Of names that differ only in numbers: which of them, counted from the left.
std::set<std::size_t> numbers_that_differ(Names names) {
    const std::vector<std::string_view> first = at_each_number(names.front());
    std::set<std::size_t> places;
    for (const std::string& name : names) {
        for (std::size_t place = 0; std::string_view rest : at_each_number(name)) {
            if (std::string_view other = first[place]; take_number(rest) != take_number(other)) {
                places.insert(place);
            }
            ++place;
        }
    }
    return places;
}

// As in t0.25 and t0.5. Counting would have come upon a number that ends in 0, which no such fraction does.
bool are_fractions(Names names, std::size_t place) {
    return std::ranges::all_of(names, [&](const std::string& name) {
        std::string_view rest = at_each_number(name)[place];
        const std::size_t at = name.size() - rest.size();
        return at >= 2 && name[at - 1] == '.' && is_digit(name[at - 2]) && !take_number(rest).ends_with('0');
    });
}

// Calls `use` with each run of names that differ only in numbers.
template <class Name, class Use>
void for_each_family(std::span<Name> names, const Use& use) {
    for (auto first = names.begin(); first != names.end();) {
        const auto last = std::find_if(first, names.end(),
                                       [&](const std::string& name) { return !differ_only_in_numbers(*first, name); });
        use(std::span(first, last));
        first = last;
    }
}

}  // namespace

bool differ_only_in_numbers(std::string_view a, std::string_view b) {
    while (!a.empty() && !b.empty()) {
        if (is_digit(a[0]) && is_digit(b[0])) {
            take_number(a);
            take_number(b);
        } else if (a[0] == b[0]) {
            a.remove_prefix(1);
            b.remove_prefix(1);
        } else {
            return false;
        }
    }
    return a.empty() && b.empty();
}

bool naturally_before(std::string_view a, std::string_view b) {
    // Most of a name is shared, and only the number in which the two part matters.
    auto shared = static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
    const bool bytewise = a.substr(shared, 1) < b.substr(shared, 1);
    while (shared > 0 && is_digit(a[shared - 1])) {
        --shared;
    }
    a.remove_prefix(shared);
    b.remove_prefix(shared);
    while (!a.empty() && !b.empty()) {
        if (is_digit(a[0]) && is_digit(b[0])) {
            const std::string_view x = take_number(a);
            const std::string_view y = take_number(b);
            if (x != y) {
                return x.size() != y.size() ? x.size() < y.size() : x < y;
            }
        } else if (a[0] != b[0]) {
            return a.substr(0, 1) < b.substr(0, 1);
        } else {
            a.remove_prefix(1);
            b.remove_prefix(1);
        }
    }
    return a.empty() && b.empty() ? bytewise : a.empty();
}

bool needs_natural_order(Names names) {
    const auto is_kin = [&](const std::string& name) { return differ_only_in_numbers(names.front(), name); };
    if (std::ranges::is_sorted(names, naturally_before) || !std::ranges::all_of(names, is_kin) ||
        !in_shell_order(names)) {
        return false;
    }
    const std::set<std::size_t> places = numbers_that_differ(names);
    return places.size() == 1 && !are_fractions(names, *places.begin());
}

void sort_globbed_names(std::vector<std::string>& names) {
    for_each_family(std::span(names), [](std::span<std::string> family) {
        if (needs_natural_order(family)) {
            std::ranges::stable_sort(family, naturally_before);
        }
    });
}

std::optional<std::int64_t> rank_in_name(std::string_view name) {
    constexpr std::string_view word = "rank";
    if (!lower_case(name).starts_with(word)) {
        return std::nullopt;
    }
    name.remove_prefix(word.size());
    name.remove_prefix(name.find_first_of("-_.= ") == 0 ? 1 : 0);
    return std::ranges::all_of(name, is_digit) ? to_integer(name) : std::nullopt;
}

void note_order(const Context& context, std::span<const Input> inputs) {
    std::vector<std::string> names;
    std::ranges::transform(inputs, std::back_inserter(names), [](const Input& input) { return input.file->name(); });
    bool is_noted = false;
    for_each_family(Names(names), [&](Names family) {
        const std::span<const Input> own = inputs.subspan(family.data() - names.data(), family.size());
        const std::set<std::size_t> places = numbers_that_differ(family);
        const bool may_be_fractions = !places.empty() && are_fractions(family, *places.rbegin());
        const auto unlike_a_shell = std::ranges::is_sorted_until(family);
        const auto unnatural = std::ranges::is_sorted_until(family, naturally_before);
        if (is_noted) {
            return;
        }
        if (std::ranges::any_of(own, &Input::is_reordered) ||
            (own.front().from_directory && may_be_fractions && unlike_a_shell != family.end())) {
            const auto later = unlike_a_shell == family.end() ? family.end() - 1 : unlike_a_shell;
            context.note(fmt::format("the inputs are taken in natural order: {} before {}", later[-1], *later));
            is_noted = true;
        } else if (unnatural != family.end() && in_shell_order(family) && !may_be_fractions) {
            context.note(fmt::format(
                "the inputs are taken as they were given: {} before {}; those of a folder come in natural order",
                unnatural[-1], *unnatural));
            is_noted = true;
        }
    });
}

}  // namespace muster
