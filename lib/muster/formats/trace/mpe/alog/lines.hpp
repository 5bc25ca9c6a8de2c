#pragma once

#include <muster/formats/trace/mpe/numbered_log.hpp>

namespace muster::formats::alog {

/// The types of the header's lines. All from -1 to `last` are the header's, known or not.
enum class Type : std::int8_t {
    creator = -1,
    events = -2,
    processes = -3,
    tasks = -4,
    event_types = -5,
    start = -6,
    end = -7,
    cycles = -8,
    name = -9,
    format = -10,
    rollover = -11,
    state = -13,
    last = -100
};

/// The trace attribute that holds a log's definitions, so that its events keep their ids when it is written back.
constexpr std::string_view definitions_key = "alog_definitions";
constexpr std::string_view own_creator = "muster";

constexpr trace::Time nanoseconds_per_microsecond = 1000;

struct Line {
    std::int64_t type = 0;
    std::int64_t process = 0;
    std::int64_t task = 0;
    std::int64_t data = 0;
    std::int64_t cycle = 0;
    std::int64_t time = 0;
    std::string_view text;
};

/// Without white space at either end, nor the NULs that pad a field.
[[nodiscard]] std::string_view trimmed(std::string_view text);

/// Nothing unless it starts with six integers.
[[nodiscard]] std::optional<Line> split_line(std::string_view text);
void append_line(std::string& out, const Line& line);

struct Header {
    mpe::EventTable table;
    /// How a viewer should show the data of each id.
    std::map<std::int32_t, std::string> formats;
    std::int64_t rollover = 0;
    /// Writers get these wrong.
    std::optional<std::int64_t> events;
    std::optional<std::int64_t> processes;
    std::optional<Line> end;
    std::optional<Line> start;
    /// Empty if it is ourselves.
    std::string creator;
    /// Lines of unknown types, and any others that have a text, as they stand.
    std::string remarks;
    Account account;

    /// The lines of `table`, `formats` and `remarks`.
    [[nodiscard]] std::string definitions() const;
    /// Nothing if it is out of range, or needs a rollover that is not known.
    [[nodiscard]] std::optional<trace::Time> time_of(const Line& line) const;
};

/// Takes the lines of a log in their order.
class Parser {
public:
    /// Nothing for a blank line or one of the header. Throws `Malformed`.
    [[nodiscard]] std::optional<mpe::Entry> parse(std::string_view text);
    [[nodiscard]] const Header& header() const { return header_; }

private:
    void add_to_header(const Line& line);

    Header header_;
    bool has_events_ = false;
};

}  // namespace muster::formats::alog
