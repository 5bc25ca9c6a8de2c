#include <muster/base/table/table_numbers.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>

#include <algorithm>

namespace muster {
namespace {

// As "12,345,678" is by commas.
bool is_grouped(std::string_view whole, char separator) {
    whole.remove_prefix(whole.find_first_of("+-") == 0 ? 1 : 0);
    const std::vector<std::string_view> groups = split(whole, {&separator, 1});
    const auto is_group = [&](const std::string_view& group) {
        return (&group == groups.data() ? !group.empty() && group.size() <= 3 && group[0] != '0' : group.size() == 3) &&
               group.find_first_not_of("0123456789") == std::string_view::npos;
    };
    return groups.size() > 1 && std::ranges::all_of(groups, is_group);
}

std::string without(std::string_view text, char separator) {
    std::string rest(text);
    std::erase(rest, separator);
    return rest;
}

// Spreadsheets in some countries write a minus sign, and a no-break space between thousands.
std::string_view in_ascii(std::string_view cell, std::string& storage) {
    if (std::ranges::all_of(cell, [](char c) { return static_cast<unsigned char>(c) < 0x80; })) {
        return trim(cell);
    }
    storage = cell;
    for (const auto& [sign, plain] :
         {std::pair<std::string_view, const char*>("\u2212", "-"), {"\u00a0", ""}, {"\u202f", ""}}) {
        for (std::size_t at = storage.find(sign); at != std::string::npos; at = storage.find(sign)) {
            storage.replace(at, sign.size(), plain);
        }
    }
    return trim(storage);
}

// As "1.024E+03" has, and "1.0E+03" has not.
std::optional<std::int64_t> with_all_digits(std::string_view cell) {
    const std::vector<std::string_view> parts = split(cell, ".eE");
    if (parts.size() != 3 || cell[parts[0].size()] != '.') {
        return std::nullopt;
    }
    const auto exponent = static_cast<std::size_t>(to_integer(parts[2]).value_or(-1));
    return exponent <= parts[1].size() && parts[1].find_first_not_of('0', exponent) == std::string_view::npos
               ? to_integer(std::string(parts[0]).append(parts[1].substr(0, exponent)))
               : std::nullopt;
}

}  // namespace

std::string_view with_decimal_point(std::string_view cell, char delimiter, std::string_view column,
                                    std::string& storage) {
    cell = in_ascii(cell, storage);
    const std::size_t comma = cell.rfind(',');
    if (comma == std::string_view::npos) {
        return cell;
    }
    const std::size_t point = cell.rfind('.');
    const bool has_point = point != std::string_view::npos;
    if (has_point ? point > comma : cell.find(',') != comma) {
        return storage = is_grouped(cell.substr(0, point), ',') ? without(cell, ',') : std::string(cell);
    }
    if (!has_point && delimiter != ';' && is_grouped(cell, ',')) {
        malformed("{}: the comma in '{}' could stand for thousands or for decimals; write a point or nothing", column,
                  cell);
    }
    storage = is_grouped(cell.substr(0, comma), '.') ? without(cell, '.') : std::string(cell);
    std::ranges::replace(storage, ',', '.');
    return storage;
}

std::string_view DecimalMarks::check(std::string_view cell) {
    if (!applies_) {
        return cell;
    }
    has_commas_ = has_commas_ || cell.find(',') != std::string_view::npos;
    if (is_grouped(trim(cell), '.')) {
        doubtful_ = cell;
    }
    if (has_commas_ && !doubtful_.empty()) {
        malformed("among decimal commas, the point in '{}' could stand for thousands or for decimals",
                  std::exchange(doubtful_, {}));
    }
    return cell;
}

std::int64_t integer_cell(std::string_view cell, char delimiter, std::string_view column, std::int64_t least,
                          std::int64_t most) {
    std::string storage;
    cell = in_ascii(cell, storage);
    std::optional<std::int64_t> number = to_integer(cell);
    if (!number && cell.find_first_of("eE") != std::string_view::npos) {
        number = with_all_digits(cell);
    } else if (!number) {
        const char thousands = delimiter == ';' ? '.' : ',';
        const std::size_t mark = cell.find_last_of(".,");
        const bool only_zeros =
            mark != std::string_view::npos && cell.find_first_not_of('0', mark + 1) == std::string_view::npos;
        const bool both_ways = only_zeros && cell.find_first_of(".,") == mark && is_grouped(cell, cell[mark]);
        if (both_ways && (delimiter != ',' || cell[mark] == '.')) {
            malformed("{}: the mark in '{}' could stand for thousands or for decimals; leave it out", column, cell);
        }
        if (is_grouped(cell, thousands)) {
            number = to_integer(without(cell, thousands));
        } else if (const std::string_view whole = cell.substr(0, mark); only_zeros) {
            const char other = cell[mark] == '.' ? ',' : '.';
            number = to_integer(is_grouped(whole, other) ? without(whole, other) : std::string(whole));
        }
    }
    if (!number || *number < least || *number > most) {
        malformed("{}: '{}' is not a whole number{}", column, cell,
                  number ? fmt::format(" from {} to {}", least, most) : "");
    }
    return *number;
}

}  // namespace muster
