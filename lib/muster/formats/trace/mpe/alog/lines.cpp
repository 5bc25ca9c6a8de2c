#include <muster/formats/trace/mpe/alog/lines.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/number_text.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/trace/mpe/fields.hpp>

#include <utility>

namespace muster::formats::alog {
namespace {

std::int32_t id_of(std::int64_t value) {
    if (!std::in_range<std::int32_t>(value)) {
        malformed("the event id {} is out of range", value);
    }
    return static_cast<std::int32_t>(value);
}

trace::Name state_of(std::string_view text) {
    const std::size_t blank = std::min(text.find_first_of(" \t"), text.size());
    return {.text = std::string(trimmed(text.substr(blank))), .colour = std::string(text.substr(0, blank))};
}

}  // namespace

std::string_view trimmed(std::string_view text) {
    const auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
    while (!text.empty() && is_space(text.front())) {
        text.remove_prefix(1);
    }
    while (!text.empty() && (is_space(text.back()) || text.back() == 0)) {
        text.remove_suffix(1);
    }
    return text;
}

std::optional<Line> split_line(std::string_view text) {
    Line line;
    for (std::int64_t* field : {&line.type, &line.process, &line.task, &line.data, &line.cycle, &line.time}) {
        const std::optional<std::int64_t> value = mpe::take_integer(text);
        if (!value) {
            return std::nullopt;
        }
        *field = *value;
    }
    line.text = trimmed(text);
    return line;
}

void append_line(std::string& out, const Line& line) {
    for (const std::int64_t field : {line.type, line.process, line.task, line.data, line.cycle, line.time}) {
        append_number(out, field);
        out += ' ';
    }
    out += line.text;
    out += '\n';
}

std::string Header::definitions() const {
    std::string lines;
    for (const auto& [ids, name] : table.states) {
        append_line(lines, {.type = static_cast<int>(Type::state),
                            .task = ids.first,
                            .data = ids.second,
                            .text = name.colour + ' ' + name.text});
    }
    for (const auto& [id, text] : table.points) {
        append_line(lines, {.type = static_cast<int>(Type::name), .data = id, .text = text});
    }
    for (const auto& [id, text] : formats) {
        append_line(lines, {.type = static_cast<int>(Type::format), .data = id, .text = text});
    }
    return lines + remarks;
}

std::optional<trace::Time> Header::time_of(const Line& line) const {
    trace::Time time = 0;
    if ((line.cycle != 0 && rollover <= 0) || __builtin_mul_overflow(line.cycle, rollover, &time) ||
        __builtin_add_overflow(time, line.time, &time) ||
        __builtin_mul_overflow(time, nanoseconds_per_microsecond, &time)) {
        return std::nullopt;
    }
    return time;
}

void Parser::add_to_header(const Line& line) {
    switch (static_cast<Type>(line.type)) {
        case Type::events:
            if (has_events_ && header_.events) {
                malformed("the header of a second log starts here");
            }
            header_.events = line.data;
            break;
        case Type::processes:
            header_.processes = line.data;
            break;
        case Type::start:
            header_.start = Line{.cycle = line.cycle, .time = line.time};
            break;
        case Type::end:
            header_.end = Line{.cycle = line.cycle, .time = line.time};
            break;
        case Type::name:
            mpe::redefine(header_.account, header_.table.points, id_of(line.data), std::string(line.text));
            return;
        case Type::format:
            mpe::redefine(header_.account, header_.formats, id_of(line.data), std::string(line.text));
            return;
        case Type::rollover:
            header_.rollover = line.time;
            break;
        case Type::state:
            mpe::redefine(header_.account, header_.table.states, {id_of(line.task), id_of(line.data)},
                          state_of(line.text));
            return;
        default:
            break;
    }
    if (line.type >= static_cast<int>(Type::rollover) && line.text.empty()) {
        return;
    }
    if (line.type == static_cast<int>(Type::creator) && header_.creator.empty()) {
        header_.creator = line.text == own_creator ? "" : line.text;
    } else if (header_.remarks.size() < trace::max_attributes_size / 4) {
        // Under a type that counts nothing, so that it cannot contradict a header which is written anew.
        Line remark = line;
        remark.type = line.type >= static_cast<int>(Type::rollover) ? static_cast<int>(Type::creator) : line.type;
        append_line(header_.remarks, remark);
    } else {
        header_.account.omit("its header is too long, and the end of it is left out");
    }
}

std::optional<mpe::Entry> Parser::parse(std::string_view text) {
    text = trim(text);
    // DOS ends a text file with Ctrl-Z.
    if (text.empty() || text == "\x1a") {
        return std::nullopt;
    }
    const std::optional<Line> line = split_line(text);
    if (!line) {
        malformed("'{}' does not start with six integers", text.substr(0, std::min<std::size_t>(text.find('\0'), 60)));
    }
    // A hole in the file joins the start of one line to the end of another.
    if (line->text.find('\0') != std::string_view::npos) {
        malformed("there are NULs within it");
    }
    if (line->type < 0 && line->type >= static_cast<int>(Type::last)) {
        add_to_header(*line);
        return std::nullopt;
    }
    if (line->process < 0 || line->process > trace::max_rank) {
        malformed("an event has the process {}", line->process);
    }
    const std::optional<trace::Time> time = header_.time_of(*line);
    if (!time) {
        malformed("an event has the time {} in cycle {}, and the timer rolls over at {}", line->time, line->cycle,
                  header_.rollover);
    }
    mpe::Entry entry{.time = *time,
                     .rank = static_cast<trace::Rank>(line->process),
                     .id = id_of(line->type),
                     .task = line->task,
                     .data = line->data,
                     .text = line->text};
    decode_message(entry);
    has_events_ = true;
    return entry;
}

}  // namespace muster::formats::alog
