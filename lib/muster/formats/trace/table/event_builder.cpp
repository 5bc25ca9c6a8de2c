#include <muster/formats/trace/table/event_builder.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/table/table_numbers.hpp>
#include <muster/base/text/number_text.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/trace/altered_values.hpp>
#include <muster/formats/trace/json/values.hpp>
#include <muster/trace/time_cell.hpp>
#include <muster/trace/time_text.hpp>

#include <fmt/ranges.h>

#include <bit>
#include <cmath>

namespace muster::formats::table {
namespace {

using trace::Kind;

// What is left in a row afterwards did not apply to its kind.
std::string_view take(Row& row, Field field) { return trim(std::exchange(row.cells[field], {})); }

// How pandas, R and spreadsheets write a cell that has nothing.
bool is_blank(std::string_view cell) {
    return cell.empty() || cell == "-" || cell == "NA" || cell == "N/A" || cell == "NaN" || cell == "nan" ||
           cell == "null";
}

template <class Ids, class Items>
std::uint32_t intern(Ids& ids, Items& items, std::string_view text) {
    if (const auto found = ids.find(text); found != ids.end()) {
        return found->second;
    }
    items.push_back({std::string(text)});
    return ids.emplace(text, static_cast<std::uint32_t>(ids.size())).first->second;
}

std::uint64_t unsigned_cell(std::string_view cell, char delimiter, Field field) {
    const std::optional<trace::AttributeValue> number = json::number_in(cell);
    if (const auto* large = number ? std::get_if<std::uint64_t>(&*number) : nullptr) {
        return *large;
    }
    return static_cast<std::uint64_t>(integer_cell(cell, delimiter, field_names[field], 0));
}

}  // namespace

std::optional<Field> field_named(std::string_view column) {
    const auto* found = std::ranges::find(field_names, column);
    return found == field_names.end() ? std::nullopt : std::optional(static_cast<Field>(found - field_names.begin()));
}

void keep_as_attribute(Row& row, std::string_view column, std::string_view cell) {
    const std::optional<trace::AttributeValue> number = json::number_in(cell);
    // A version 3.10, a commit 1234e56 and a code 007 are no numbers.
    std::string printed;
    if (const auto* real = number ? std::get_if<double>(&*number) : nullptr; real != nullptr && std::isfinite(*real)) {
        append_number(printed, *real);
    } else if (const auto* whole = number ? std::get_if<std::int64_t>(&*number) : nullptr) {
        append_number(printed, *whole);
    } else if (const auto* large = number ? std::get_if<std::uint64_t>(&*number) : nullptr) {
        append_number(printed, *large);
    }
    row.attributes.add(column, number && printed == cell ? *number : cell);
}

// MPI's wildcards are negative.
std::int64_t EventBuilder::integer(Row& row, Field field, std::int64_t most) {
    const std::string_view cell = take(row, field);
    const std::int64_t number =
        is_blank(cell) ? trace::unknown : integer_cell(cell, delimiter_, field_names[field], INT32_MIN, most);
    account_for_wildcards(account, {number});
    return std::max<std::int64_t>(number, trace::unknown);
}

trace::Time EventBuilder::time_in(std::string_view cell, Field field) {
    const trace::Time at = trace::time_cell(cell, delimiter_, field_names[field]);
    std::string storage;
    const std::string_view text = trim(with_decimal_point(cell, delimiter_, field_names[field], storage));
    const std::string_view number = text.substr(0, text.find_last_of(".0123456789") + 1);
    std::int64_t decimals = 9;
    if (const std::string_view unit = text.substr(number.size()); !unit.empty()) {
        const std::string nanoseconds = std::to_string(trace::to_time("1" + std::string(unit)).value_or(1));
        decimals = std::ranges::count(nanoseconds, '0');
    }
    if (has_finer_digits(number, decimals)) {
        account.omit(rounded_times);
    }
    return at;
}

void EventBuilder::read_communication(Row& row, Kind event_kind, trace::Time at, trace::Detail& detail) {
    detail.peer = static_cast<trace::Rank>(integer(row, peer, trace::max_rank));
    detail.bytes = integer(row, bytes, INT64_MAX);
    const std::string_view sequence = take(row, seq);
    detail.number = is_blank(sequence) ? trace::unnumbered : unsigned_cell(sequence, delimiter_, seq);
    needs_numbering = needs_numbering || detail.number == trace::unnumbered;
    detail.communicator = intern(communicators_, definitions.communicators, take(row, comm));
    if (is_message(event_kind)) {
        detail.tag = static_cast<std::int32_t>(integer(row, tag, INT32_MAX));
        return;
    }
    const std::string_view operation = take(row, op);
    detail.variant = static_cast<std::uint8_t>(trace::operation_of(operation.empty() ? row.cells[name] : operation));
    if (!is_blank(operation) && lower_case(operation) != trace::operation_names[detail.variant]) {
        account.omit(fmt::format("the op '{}' becomes '{}'", operation, trace::operation_names[detail.variant]));
    }
    if (const std::string_view cell = take(row, begin); !is_blank(cell)) {
        const trace::Time began = time_in(cell, begin);
        if (began > at) {
            malformed("begin: '{}' lies after the collective's time, which is its end", cell);
        }
        detail.lead = trace::distance(began, at);
    }
}

void EventBuilder::read_value(Row& row, Kind event_kind, trace::Detail& detail) const {
    const std::string_view cell = take(row, value);
    if (event_kind == Kind::flow) {
        detail.number = unsigned_cell(cell, delimiter_, value);
        detail.variant =
            static_cast<std::uint8_t>(integer_cell(take(row, tag), delimiter_, "tag, a flow's phase", 0, 2));
        return;
    }
    std::string storage;
    const auto number = json::number_in(with_decimal_point(cell, delimiter_, "value", storage));
    if (!number) {
        malformed("value: '{}' is not a number that a counter can hold", cell);
    }
    trace::CounterType type = trace::CounterType::float64;
    if (const auto* real = std::get_if<double>(&*number)) {
        detail.number = std::bit_cast<std::uint64_t>(*real);
    } else if (const auto* large = std::get_if<std::uint64_t>(&*number)) {
        type = trace::CounterType::uint64;
        detail.number = *large;
    } else {
        type = trace::CounterType::int64;
        detail.number = static_cast<std::uint64_t>(std::get<std::int64_t>(*number));
    }
    detail.variant = static_cast<std::uint8_t>(type);
}

void EventBuilder::add(Row& row, trace::Slice& slice) {
    for (const Field field : {time, begin, value}) {
        marks_.check(row.cells[field]);
    }
    const trace::Time at = time_in(row.cells[time], time);
    const trace::Location location{
        .rank = static_cast<trace::Rank>(integer_cell(row.cells[rank], delimiter_, "rank", 0, trace::max_rank)),
        .thread = static_cast<std::uint32_t>(
            is_blank(trim(row.cells[thread])) ? 0
                                              : integer_cell(row.cells[thread], delimiter_, "thread", 0, UINT32_MAX))};
    const std::optional<Kind> event_kind = trace::kind_named(row.cells[kind]);
    if (!event_kind) {
        malformed("kind: '{}' is none of {}", row.cells[kind], fmt::join(trace::kind_names, ", "));
    }
    trace::Detail detail;
    if (is_communication(*event_kind)) {
        read_communication(row, *event_kind, at, detail);
    } else if (*event_kind >= Kind::counter) {
        read_value(row, *event_kind, detail);
    }
    for (const Field field : {peer, tag, bytes, comm, value, seq, op, begin}) {
        if (!row.cells[field].empty() && !is_blank(trim(row.cells[field]))) {
            keep_as_attribute(row, field_names[field], trim(row.cells[field]));
        }
    }
    trace::check_attributes(row.attributes);
    slice.add(location, at, *event_kind, intern(names_, definitions.names, row.cells[name]), detail, row.attributes);
}

}  // namespace muster::formats::table
