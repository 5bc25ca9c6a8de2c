#pragma once

// For readers that cannot hand on values as they were logged.

#include <muster/base/account.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/trace/event.hpp>

#include <algorithm>
#include <string_view>

namespace muster::formats {

/// Entries of an `Account`.
constexpr const char* rounded_times = "times are rounded to whole nanoseconds";
constexpr const char* held_times = "events whose time runs backward are held at their predecessor's time";

/// Whether a decimal such as "1.25" or "125e-2" has a digit other than 0 beyond so many `decimals`.
inline bool has_finer_digits(std::string_view number, std::int64_t decimals) {
    const auto is_mark = [](char c) { return c > '9'; };
    const auto mark = static_cast<std::size_t>(std::ranges::find_if(number, is_mark) - number.begin());
    const std::string_view digits = number.substr(0, mark);
    const auto point = static_cast<std::int64_t>(std::min(digits.find('.'), digits.size()));
    const auto last = static_cast<std::int64_t>(digits.find_last_not_of("+-.0"));
    const std::int64_t exponent = mark < number.size() ? to_integer(number.substr(mark + 1)).value_or(0) : 0;
    return last >= 0 && (last > point ? last - point : last - point + 1) - exponent > decimals;
}

/// For a message's peer, tag and size as they were logged. A trace has only one negative value, which is "unknown".
inline void account_for_wildcards(Account& account, std::initializer_list<std::int64_t> values) {
    if (std::min(values) < trace::unknown) [[unlikely]] {
        account.omit("negative peers, tags and sizes, such as MPI's wildcards, all become unknown");
    }
}

}  // namespace muster::formats
