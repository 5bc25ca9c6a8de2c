#include <muster/trace/time_cell.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/table/table_numbers.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/trace/time_text.hpp>

#include <algorithm>

namespace muster::trace {
namespace {

// awk and spreadsheets turn to an exponent for large numbers, and keep six digits or so.
bool has_lost_digits(std::string_view text) {
    constexpr std::int64_t least_exponent = 5;
    const std::size_t mark = text.find_first_of("eE");
    if (mark == std::string_view::npos) {
        return false;
    }
    const std::int64_t exponent = to_integer(text.substr(mark + 1)).value_or(0);
    const auto decimals = static_cast<std::int64_t>(mark - std::min(text.find('.'), mark - 1) - 1);
    return exponent >= least_exponent && exponent >= decimals;
}

}  // namespace

Time time_cell(std::string_view cell, char delimiter, std::string_view column) {
    std::string storage;
    const std::string_view text = with_decimal_point(cell, delimiter, column, storage);
    const std::optional<Time> time = to_time(text);
    if (!time) {
        malformed("{}: '{}' is not a time in seconds, within 292 years of 0", column, cell);
    }
    if (has_lost_digits(text)) {
        malformed("{}: '{}' has lost its digits; print it in full, or start from 'cat --relative'", column, cell);
    }
    return *time;
}

}  // namespace muster::trace
