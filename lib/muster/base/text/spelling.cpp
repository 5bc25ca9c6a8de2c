#include <muster/base/text/spelling.hpp>

#include <muster/base/text/parse.hpp>

#include <algorithm>

namespace muster {
namespace {

// By inserting, removing or replacing a letter, or swapping two.
bool is_within(std::string_view a, std::string_view b, std::size_t slips) {
    const auto same = static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
    a.remove_prefix(same);
    b.remove_prefix(same);
    if (a.empty() || b.empty() || slips == 0) {
        return a.size() + b.size() <= slips;
    }
    const auto after = [&](std::size_t of_a, std::size_t of_b) {
        return is_within(a.substr(of_a), b.substr(of_b), slips - 1);
    };
    const bool are_swapped = a.size() > 1 && b.size() > 1 && a[0] == b[1] && a[1] == b[0];
    return after(1, 0) || after(0, 1) || after(1, 1) || (are_swapped && after(2, 2));
}

}  // namespace

std::string suggest(std::string_view typed, std::span<const std::string> words, std::string otherwise) {
    const std::string lower = lower_case(typed);
    for (std::size_t slips = 0; slips <= std::min<std::size_t>(typed.size() / 3, 2); ++slips) {
        for (const std::string& word : words) {
            if (is_within(lower, lower_case(word), slips)) {
                return "did you mean '" + word + "'?";
            }
        }
    }
    return otherwise;
}

}  // namespace muster
