#include <muster/formats/array/placing/placing.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>

namespace muster::formats {
namespace {

std::string_view without_brackets(std::string_view list) {
    list = trim(list);
    for (const std::string_view brackets : {"\"\"", "()", "[]", "{}", "''"}) {
        if (list.size() >= 2 && list.front() == brackets.front() && list.back() == brackets.back()) {
            list = trim(list.substr(1, list.size() - 2));
        }
    }
    return list;
}

// Between commas or semicolons; without those, between spaces.
std::vector<std::string_view> items_of(std::string_view text) {
    std::string_view list = without_brackets(text);
    list.remove_suffix(list.ends_with(',') ? 1 : 0);
    const bool has_one_pair = std::ranges::count(list, '=') == 1;
    if (has_one_pair || list.find_first_of(",;") != std::string_view::npos) {
        return split(list, ",;");
    }
    std::vector<std::string_view> items = split(list, " ");
    std::erase(items, "");
    return items;
}

void add_axis_name(std::string_view text, std::string_view what, std::vector<std::string>& names) {
    const std::string name(without_brackets(text));
    if (name.empty()) {
        fail(Fault::usage, "{}: an axis has no name", what);
    }
    if (std::ranges::count(names, name) > 0) {
        fail(Fault::usage, "{}: '{}' comes twice", what, name);
    }
    if (names.size() > array::max_axes) {
        fail(Fault::limit, "{}: its axes are past the limit of {}", what, array::max_axes);
    }
    names.push_back(name);
}

}  // namespace

std::vector<std::string> parse_axis_names(std::string_view text, std::string_view what) {
    std::vector<std::string> names;
    std::ranges::for_each(items_of(text), [&](std::string_view item) { add_axis_name(item, what, names); });
    if (names.empty()) {
        fail(Fault::usage, "{}: is empty, and should be a list such as z,y,x", what);
    }
    return names;
}

array::Coords parse_lengths(std::string_view text, std::string_view what, std::vector<std::string>& names) {
    // The signs of xarray's dictionaries and of nccopy serve too.
    constexpr std::string_view signs = "=:/";
    names.clear();
    if (text.find_first_of(signs) == std::string_view::npos) {
        return parse_coords(text, what, 1);
    }
    array::Coords lengths;
    for (const std::string_view item : items_of(text)) {
        const std::size_t sign = item.find_last_of(signs);
        if (sign == std::string_view::npos) {
            fail(Fault::usage, "{}: '{}' is not AXIS=LENGTH", what, trim(item));
        }
        add_axis_name(item.substr(0, sign), what, names);
        lengths.push_back(parse_integer(item.substr(sign + 1), what, 1, array::max_array_size));
    }
    return lengths;
}

array::Coords parse_coords(std::string_view text, std::string_view what, std::int64_t least) {
    if (trim(text).empty()) {
        fail(Fault::usage, "{}: is empty, and should be a list such as 4,4,2", what);
    }
    std::string_view list = without_brackets(text);
    array::Coords coords;
    if (list.empty() || list == "scalar") {
        return coords;
    }
    // Python writes one axis as "(5,)".
    list.remove_suffix(list.ends_with(',') ? 1 : 0);
    constexpr std::string_view separators = ",;xX";
    const bool by_spaces = list.find_first_of(separators) == std::string_view::npos;
    for (const std::string_view item : split(list, by_spaces ? " " : separators)) {
        if (!by_spaces || !item.empty()) {
            coords.push_back(parse_integer(item, what, least, array::max_array_size));
        }
    }
    if (coords.size() > array::max_axes) {
        fail(Fault::limit, "{}: {} axes are past the limit of {}", what, coords.size(), array::max_axes);
    }
    return coords;
}

array::Order parse_order(std::string_view text, std::string_view what) {
    const std::string word = lower_case(trim(text));
    if (word != "c" && word != "f" && word != "fortran") {
        fail(Fault::usage, "{}: '{}' is neither C nor F", what, text);
    }
    return word == "c" ? array::Order::c : array::Order::fortran;
}

std::vector<Record> parse_records(std::string_view text) {
    std::vector<Record> records;
    for (const std::string_view item : split(text, ",")) {
        const std::vector<std::string_view> parts = split(item, ":");
        const bool is_scalar = parts.size() == 3 && trim(parts[2]) == "scalar";
        const std::string name(trim(parts[0]));
        if (array::bare_name(name).empty() || (parts.size() != 2 && !is_scalar)) {
            fail(Fault::usage, "--records: '{}' is neither NAME:TYPE nor NAME:TYPE:scalar", item);
        }
        const auto has_name = [&](const Record& other) {
            return array::bare_name(other.name) == array::bare_name(name);
        };
        if (std::ranges::any_of(records, has_name)) {
            fail(Fault::usage, "--records: '{}' comes twice", name);
        }
        records.push_back({.name = name,
                           .stored = array::parse_type(parts[1], "--records"),
                           .states_byte_order = trim(parts[1]).find_first_of("<>") == 0,
                           .is_scalar = is_scalar});
    }
    return records;
}

}  // namespace muster::formats
