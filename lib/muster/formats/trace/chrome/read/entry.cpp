#include <muster/formats/trace/chrome/read/entry.hpp>

#include <muster/formats/trace/altered_values.hpp>
#include <muster/formats/trace/chrome/common/roles.hpp>
#include <muster/trace/time_text.hpp>

namespace muster::formats::chrome {
namespace {

using simdjson::ondemand::json_type;

[[gnu::always_inline]] inline std::string_view scalar_text(std::string_view key, simdjson::ondemand::value& value) {
    if (value.raw_json_token().starts_with('"')) {
        return json::string_of(value);
    }
    const std::string_view token = json::token_of(value);
    if (token == "null") {
        return {};
    }
    if (token.empty() || (token[0] != '-' && (token[0] < '0' || token[0] > '9'))) {
        malformed("\"{}\" is neither a string nor a number", key);
    }
    return token;
}

// A script that went through floats writes 7.0 for 7.
void drop_zero_fraction(std::string_view& id) {
    if (id.ends_with(".0") && id.find_first_not_of("-0123456789") == id.size() - 2) {
        id.remove_suffix(2);
    }
}

constexpr std::int64_t femtoseconds_per_nanosecond = 1'000'000;

// In femtoseconds. Whole microseconds do not bear on it, and would overflow.
std::int64_t rest_of_rounding(std::string_view number) {
    const std::size_t point = number.find('.');
    const std::string part = number.find_first_of("eE") != std::string_view::npos || point == std::string_view::npos
                                 ? std::string(number)
                                 : (number.starts_with('-') ? "-0" : "0") + std::string(number.substr(point));
    const std::optional<std::int64_t> fine = trace::scaled_decimal(part, 9);
    const std::int64_t rounded = trace::scaled_decimal(part, 3).value_or(0);
    return fine && std::abs(rounded) < INT64_MAX / femtoseconds_per_nanosecond
               ? *fine - rounded * femtoseconds_per_nanosecond
               : 0;
}

}  // namespace

inline std::string_view* Entry::text_for(std::string_view key) {
    using namespace std::string_view_literals;
    // Unrolled, so that each comparison is with a constant.
    constexpr std::array<std::pair<std::string_view, std::string_view Texts::*>, 12> known{
        {{"ph"sv, &Texts::phase},
         {"ts"sv, &Texts::time},
         {"pid"sv, &Texts::pid},
         {"tid"sv, &Texts::tid},
         {"name"sv, &Texts::name},
         {"cat"sv, &Texts::category},
         {"dur"sv, &Texts::duration},
         {"id"sv, &Texts::id},
         {"bp"sv, &Texts::binding},
         {"s"sv, &Texts::instant_scope},
         {"scope"sv, &Texts::id_scope},
         {"muster"sv, &Texts::role}}};
    std::string_view* found = nullptr;
    [&]<std::size_t... at>(std::index_sequence<at...>) {
        static_cast<void>(((key.size() == known[at].first.size() &&
                            std::memcmp(key.data(), known[at].first.data(), known[at].first.size()) == 0 &&
                            (found = &(text.*known[at].second))) ||
                           ...));
    }(std::make_index_sequence<known.size()>());
    return found;
}

void Entry::read_other(std::string_view key, simdjson::ondemand::value value) {
    const json_type type = json::type_of(value);
    if (key == "args" && type == json_type::object) {
        // With a role, the attributes lie one level down.
        json::add_members(arguments, value.get_object(), is_given(text.role) && !role::is_state(text.role) ? 0 : 1);
    } else if (key == "id2" && type == json_type::object) {
        for (auto result : value.get_object()) {
            simdjson::ondemand::field& member = json::member_in(result);
            text.has_repeats = text.has_repeats || is_given(text.id);
            text.id_is_local = json::key_of(member) == "local";
            text.id = scalar_text(key, member.value());
        }
    } else if (json::token_of(value) != "null") {
        json::add_value(extras, key, value, is_given(text.role) ? 0 : 1);
    }
}

bool Entry::read(simdjson::ondemand::object object) {
    text = {};
    arguments.clear();
    extras.clear();
    bool has_fields = false;
    for (auto result : object) {
        simdjson::ondemand::field& member = json::member_in(result);
        const std::string_view key = json::key_of(member);
        if (std::string_view* field = text_for(key)) {
            text.has_repeats = text.has_repeats || is_given(*field);
            *field = scalar_text(key, member.value());
        } else {
            read_other(key, member.value());
        }
        has_fields = true;
    }
    drop_zero_fraction(text.pid);
    drop_zero_fraction(text.tid);
    drop_zero_fraction(text.id);
    return has_fields;
}

void Entry::add_argument(std::string_view key, const trace::AttributeValue& value) {
    arguments.add(Fields(arguments).has(key) ? "event." + std::string(key) : std::string(key), value);
}

void Entry::keep(std::string_view key, std::string_view value) {
    if (is_given(value)) {
        const bool is_plain = value.find_first_not_of("-.0123456789") == std::string_view::npos;
        add_argument(key, is_plain ? json::number_in(value).value_or(value) : value);
    }
}

void Entry::keep_extras() {
    for (trace::AttributeReader reader(extras); reader.next();) {
        add_argument(reader.key(), reader.value());
    }
}

RoundedTime time_in(std::string_view text, std::string_view key, Account& account) {
    // Nearly all have up to 16 digits and 3 decimals, which cannot overflow here.
    std::uint64_t value = 0;
    std::size_t at = 0;
    const auto take_digits = [&](std::size_t most) {
        const std::size_t first = at;
        for (const std::size_t end = std::min(text.size(), at + most);
             at < end && text[at] >= '0' && text[at] <= '9';) {
            value = value * 10 + static_cast<unsigned>(text[at++] - '0');
        }
        return at - first;
    };
    const std::size_t digits = take_digits(16);
    std::size_t decimals = 0;
    if (at < text.size() && text[at] == '.') {
        ++at;
        decimals = take_digits(3);
    }
    value *= std::array{1000U, 100U, 10U, 1U}[decimals];
    if (digits > 0 && at == text.size() && value <= INT64_MAX) [[likely]] {
        return {static_cast<std::int64_t>(value)};
    }
    if (!is_given(text)) {
        malformed("\"{}\" is missing", key);
    }
    const std::optional<std::int64_t> exact = trace::scaled_decimal(text, 3);
    if (!exact) {
        malformed("\"{}\" is not a number of microseconds within 292 years", key);
    }
    if (!has_finer_digits(text, 3)) {
        return {*exact};
    }
    account.omit(rounded_times);
    return {*exact, rest_of_rounding(text)};
}

std::uint64_t rounded_length(RoundedTime start, RoundedTime duration) {
    const std::int64_t rest = start.femtoseconds + duration.femtoseconds;
    const bool is_odd = (start.nanoseconds % 2 == 0) != (duration.nanoseconds % 2 == 0);
    const auto length = static_cast<std::uint64_t>(duration.nanoseconds);
    if (2 * std::abs(rest) + (is_odd ? 1 : 0) <= femtoseconds_per_nanosecond) [[likely]] {
        return length;
    }
    return rest > 0 ? length + 1 : std::max<std::uint64_t>(length, 1) - 1;
}

}  // namespace muster::formats::chrome
