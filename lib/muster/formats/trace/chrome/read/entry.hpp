#pragma once

#include <muster/base/account.hpp>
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

/// From microseconds; `account` learns of any rounding. Throws `Malformed`, with `key` in the message.
[[nodiscard]] std::int64_t nanoseconds_in(std::string_view text, std::string_view key, Account& account);

}  // namespace muster::formats::chrome
