#pragma once

#include <muster/base/account.hpp>
#include <muster/formats/trace/json/mending.hpp>
#include <muster/formats/trace/json/values.hpp>

namespace muster::formats::chrome {

/// The fields of one entry of the event array. The texts last as long as the parser's document.
struct Entry {
    /// Numbers keep their digits, with or without quotes. A field that is missing or null has no data.
    struct Texts {
        std::string_view phase, name, category, pid, tid, time, duration, id, instant_scope, binding, id_scope;
        /// What the entry stands for, in a file that we wrote.
        std::string_view role;
        bool id_is_local = false;
        /// A key has come twice, so that one of its values is lost.
        bool has_repeats = false;
    } text;
    trace::Attributes arguments;
    /// All other fields.
    trace::Attributes extras;

    /// Returns false for an object with no fields.
    bool read(simdjson::ondemand::object object);
    /// Adds a field to the arguments, unless it is missing.
    void keep(std::string_view key, std::string_view value);
    void keep_extras();

private:
    std::string_view* text_for(std::string_view key);
    void read_other(std::string_view key, simdjson::ondemand::value value);
    void add_argument(std::string_view key, const trace::AttributeValue& value);
};

constexpr bool is_given(std::string_view field) { return field.data() != nullptr; }

/// Calls `parse`, and calls it again if `text` needs its lone surrogates mended. Throws `Malformed` for bad JSON.
template <class Parse>
auto parse_text(std::string_view text, Account& account, const Parse& parse) -> decltype(parse(text)) {
    try {
        return parse(text);
    } catch (const simdjson::simdjson_error& error) {
        const std::string mended =
            error.error() == simdjson::STRING_ERROR ? json::with_lone_surrogates_as_text(text) : "";
        if (mended.size() <= text.size()) {
            json::throw_malformed(error);
        }
        account.omit("half a surrogate pair has no UTF-8, and is kept as the text of its escape");
        return parse_text(mended, account, parse);
    }
}

struct RoundedTime {
    std::int64_t nanoseconds;
    /// What the rounding has taken away.
    std::int64_t femtoseconds = 0;
};

/// From microseconds; `account` learns of any rounding. Throws `Malformed`, with `key` in the message.
[[nodiscard]] RoundedTime time_in(std::string_view text, std::string_view key, Account& account);

/// The nanoseconds from a slice's rounded start to its rounded end. Slices that touch in the file then still do.
[[nodiscard]] std::uint64_t rounded_length(RoundedTime start, RoundedTime duration);

}  // namespace muster::formats::chrome
