#include <muster/array/query/condition.hpp>

#include <muster/array/element_text.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>

#include <cmath>

namespace muster::array {
namespace {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::count(words, word) > 0;
}

// With the signs that a keyboard has, in the place of those that are pasted from a document.
std::string plain_spelling(std::string_view typed) {
    constexpr std::array<std::array<std::string_view, 2>, 7> spellings{
        {{"≥", ">="}, {"≤", "<="}, {"≠", "!="}, {"−", "-"}, {"/=", "!="}, {" or ", "|"}, {"||", "|"}}};
    std::string text = lower_case(typed);
    for (const auto& [fancy, plain] : spellings) {
        for (std::size_t at = text.find(fancy); at != std::string::npos; at = text.find(fancy)) {
            text.replace(at, fancy.size(), plain);
        }
    }
    return text;
}

bool add_word(Condition& condition, std::string_view word) {
    const auto add_infinity = [&](long double infinity) {
        condition.comparisons.push_back({.takes_equal = true, .number = infinity});
    };
    if (is_one_of(word, {"nan", "nans"})) {
        condition.takes_nans = true;
    } else if (is_one_of(word, {"missing", "fill"})) {
        condition.takes_missing = true;
    } else if (is_one_of(word, {"inf", "infs", "infinite", "infinity", "infinities"})) {
        add_infinity(HUGE_VALL);
        add_infinity(-HUGE_VALL);
    } else if (is_one_of(word, {"+inf", "-inf", "+infinity", "-infinity"})) {
        add_infinity(word[0] == '+' ? HUGE_VALL : -HUGE_VALL);
    } else if (is_one_of(word, {"min", "minimum", "max", "maximum"})) {
        condition.extreme = word.starts_with("min") ? Condition::Extreme::least : Condition::Extreme::greatest;
    } else {
        return false;
    }
    return true;
}

bool add_comparison(Condition& condition, std::string_view term) {
    const std::string_view sign = term.substr(0, term.find_first_not_of("<>=!"));
    std::string digits(trim(term.substr(sign.size())));
    // Fortran writes 1D3.
    std::ranges::replace(digits, 'd', 'e');
    const std::optional<Bytes> element = parse_element(digits, type_of<long double>());
    if (!element || !is_one_of(sign, {"<", "<=", "=<", ">", ">=", "=>", "=", "==", "!=", "<>"})) {
        return false;
    }
    const auto has = [&](char letter) { return sign.find(letter) != std::string_view::npos; };
    const Condition::Comparison comparison{.takes_less = has('<') || has('!'),
                                           .takes_equal = has('=') && !has('!'),
                                           .takes_greater = has('>') || has('!'),
                                           .number = load<long double>(element->data()),
                                           .digits = std::move(digits)};
    if (std::isnan(comparison.number)) {
        return !comparison.takes_less && !comparison.takes_greater && add_word(condition, "nan");
    }
    condition.comparisons.push_back(comparison);
    return true;
}

}  // namespace

Condition parse_condition(std::string_view text, std::string_view what) {
    const std::string plain = plain_spelling(text);
    const std::vector<std::string_view> terms = split(plain, ",|");
    Condition condition;
    std::size_t comparisons = 0;
    for (const std::string_view term : terms) {
        if (add_word(condition, trim(term))) {
            continue;
        }
        if (!add_comparison(condition, trim(term))) {
            throw Error(Fault::usage, fmt::format("{}: '{}' is no condition", what, text),
                        "give nan, inf, missing, min or max; or, in quotes, a comparison such as '>1e3' or '==0'");
        }
        ++comparisons;
    }
    if (condition.extreme != Condition::Extreme::none && terms.size() > 1) {
        fail(Fault::usage, "{}: in '{}', min or max must stand alone", what, text);
    }
    if (comparisons > 1 && plain.find(',') != std::string::npos) {
        throw Error(Fault::usage, fmt::format("{}: in '{}', the comma could mean 'and' or 'or'", what, text),
                    "write '<0 or >1' for cells that meet either");
    }
    return condition;
}

}  // namespace muster::array
