#include <muster/formats/array/placing/placing.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>

namespace muster::formats {

array::Coords parse_coords(std::string_view text, std::string_view what, std::int64_t least) {
    std::string_view list = trim(text);
    if (list.empty()) {
        fail(Fault::usage, "{}: is empty, and should be a list such as 4,4,2", what);
    }
    for (const std::string_view brackets : {"\"\"", "()", "[]"}) {
        if (list.size() >= 2 && list.front() == brackets.front() && list.back() == brackets.back()) {
            list = trim(list.substr(1, list.size() - 2));
        }
    }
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
