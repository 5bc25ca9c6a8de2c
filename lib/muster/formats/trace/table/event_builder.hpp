#pragma once

#include <muster/base/account.hpp>
#include <muster/base/table/table_numbers.hpp>
#include <muster/trace/attributes.hpp>
#include <muster/trace/event.hpp>
#include <muster/trace/slice.hpp>

#include <array>
#include <unordered_map>

namespace muster::formats::table {

enum Field : std::uint8_t { time, rank, thread, kind, name, peer, tag, bytes, comm, value, attrs, seq, op, begin };
constexpr std::array<std::string_view, 14> field_names{"time",  "rank", "thread", "kind",  "name", "peer", "tag",
                                                       "bytes", "comm", "value",  "attrs", "seq",  "op",   "begin"};

[[nodiscard]] std::optional<Field> field_named(std::string_view column);

/// A row of an event table, whatever its syntax.
struct Row {
    /// That of `attrs` is not looked at.
    std::array<std::string_view, field_names.size()> cells;
    /// Those of `attrs`, and the cells of other columns.
    trace::Attributes attributes;
};

/// Adds the cell of a column that means nothing to us: a number if it reads back the same, and otherwise text.
void keep_as_attribute(Row& row, std::string_view column, std::string_view cell);

/// Makes events of rows, and collects their definitions.
class EventBuilder {
public:
    /// Numbers are spelled as in a table with this delimiter.
    explicit EventBuilder(char delimiter) : delimiter_(delimiter), marks_(delimiter) {}

    /// Throws `Malformed` for a bad cell, and then adds nothing.
    void add(Row& row, trace::Slice& slice);

    trace::Definitions definitions;
    /// Some message or collective came without `seq`.
    bool needs_numbering = false;
    /// Of the cells that are not taken as they are.
    Account account;

private:
    struct TextHash : std::hash<std::string_view> {
        using is_transparent = void;
    };
    using Ids = std::unordered_map<std::string, std::uint32_t, TextHash, std::equal_to<>>;

    [[nodiscard]] std::int64_t integer(Row& row, Field field, std::int64_t most);
    [[nodiscard]] trace::Time time_in(std::string_view cell, Field field);
    void read_communication(Row& row, trace::Kind event_kind, trace::Time at, trace::Detail& detail);
    void read_value(Row& row, trace::Kind event_kind, trace::Detail& detail) const;

    char delimiter_;
    DecimalMarks marks_;
    Ids names_{{"", 0}};
    Ids communicators_{{"", 0}};
};

}  // namespace muster::formats::table
