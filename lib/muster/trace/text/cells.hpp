#pragma once

// The cells that the tables of a trace have in common.

#include <muster/base/table/text_table.hpp>
#include <muster/trace/attributes.hpp>
#include <muster/trace/time.hpp>

#include <array>

namespace muster::trace {

/// Seconds from `origin`.
inline void add_time(Rows& rows, Time time, Time origin = 0) {
    std::array<char, max_time_text + 1> text{};
    rows.exact({text.data(), write_seconds(text.data(), time, origin)});
}

inline void add_text(Rows& rows, std::string_view text) { text.empty() ? rows.empty() : rows.text(text); }

inline void add_if_known(Rows& rows, std::int64_t number) { number < 0 ? rows.empty() : rows.number(number); }

inline void add_attributes(Rows& rows, ByteView attributes) {
    attributes.empty() ? rows.empty() : rows.json(attributes_text(attributes));
}

}  // namespace muster::trace
