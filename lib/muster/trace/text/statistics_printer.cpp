#include <muster/trace/text/statistics_printer.hpp>

#include <muster/trace/text/cells.hpp>

#include <fmt/format.h>

#include <cmath>

namespace muster::trace {
namespace {

struct Duration {
    Total nanoseconds;
};
using Cell = std::variant<std::monostate, std::string_view, Total, Duration, double>;

struct Sheet {
    std::string_view key;
    std::vector<Column> columns;
    std::vector<std::vector<Cell>> rows;
};

std::vector<Column> numeric_columns(std::initializer_list<const char*> names) {
    std::vector<Column> columns;
    for (const char* name : names) {
        columns.push_back({.name = name, .align = Column::Align::right});
    }
    return columns;
}

Cell count(Total number) { return number; }
Cell rank_cell(Rank rank) { return rank == unknown ? Cell() : count(rank); }

Sheet by_name(const Statistics& statistics, const Definitions& definitions) {
    Sheet sheet{"names", numeric_columns({"name", "calls", "inclusive", "exclusive", "imbalance", "busiest", "events",
                                          "min", "max", "category"})};
    sheet.columns.front() = Column::of_text("name");
    sheet.columns.back().align = Column::Align::left;
    std::ranges::find(sheet.columns, "events", &Column::name)->spare = 1;
    for (Column& column : std::span(sheet.columns).last(3)) {
        column.on_request = true;
    }
    std::vector<std::size_t> ids;
    for (std::size_t id = 0; id < statistics.names.size(); ++id) {
        // Messages have no name, and tables of their own.
        if (statistics.names[id].calls > 0 || (id > 0 && statistics.names[id].events > 0)) {
            ids.push_back(id);
        }
    }
    std::ranges::stable_sort(ids, std::greater(), [&](std::size_t id) { return statistics.names[id].exclusive; });
    for (const std::size_t id : ids) {
        const NameStatistics& name = statistics.names[id];
        const auto if_called = [&](std::uint64_t time) { return name.calls > 0 ? Duration{time} : Cell(); };
        sheet.rows.push_back({definitions.names[id].text, count(name.calls), Duration{name.inclusive},
                              Duration{name.exclusive}, name.busiest == unknown ? Cell() : name.imbalance,
                              rank_cell(name.busiest), count(name.events), if_called(name.shortest),
                              if_called(name.longest), definitions.names[id].category});
    }
    return sheet;
}

Sheet by_rank(const Statistics& statistics) {
    Sheet sheet{"ranks", numeric_columns({"rank", "events", "calls", "time", "sent", "received", "bytes_sent",
                                          "bytes_received", "unmatched", "backward"})};
    // Standard error tells of the last two.
    sheet.columns.back().spare = sheet.columns.end()[-2].spare = 2;
    std::ranges::find(sheet.columns, "events", &Column::name)->spare = 1;
    for (const auto& [rank, own] : statistics.ranks) {
        const Traffic& traffic = own.traffic;
        sheet.rows.push_back({count(rank), count(own.events), count(own.calls), Duration{own.time}, count(traffic.sent),
                              count(traffic.received), traffic.bytes_sent, traffic.bytes_received,
                              count(traffic.unmatched), count(traffic.backward)});
    }
    return sheet;
}

Sheet by_pair(const Statistics& statistics) {
    Sheet sheet{"pairs",
                numeric_columns({"sender", "receiver", "messages", "bytes", "received", "unmatched", "backward"})};
    for (const auto& [ranks, traffic] : statistics.pairs) {
        sheet.rows.push_back({rank_cell(ranks.first), rank_cell(ranks.second), count(traffic.sent), traffic.bytes_sent,
                              count(traffic.received), count(traffic.unmatched), count(traffic.backward)});
    }
    return sheet;
}

std::string seconds_of(Duration duration) {
    return fmt::format("{}.{:09}", duration.nanoseconds / nanoseconds_per_second,
                       duration.nanoseconds % nanoseconds_per_second);
}

void add_cell(Rows& rows, const Cell& cell) {
    if (const auto* text = std::get_if<std::string_view>(&cell)) {
        add_text(rows, *text);
    } else if (const auto* number = std::get_if<Total>(&cell)) {
        rows.literal(fmt::format("{}", *number));
    } else if (const auto* duration = std::get_if<Duration>(&cell)) {
        rows.exact(seconds_of(*duration));
    } else if (const auto* ratio = std::get_if<double>(&cell)) {
        rows.literal(fmt::format("{:.3f}", *ratio));
    } else {
        rows.empty();
    }
}

void write_member(JsonWriter& json, const std::string& key, const Cell& cell) {
    json.key(key);
    if (const auto* text = std::get_if<std::string_view>(&cell)) {
        json.string(*text);
    } else if (const auto* number = std::get_if<Total>(&cell)) {
        json.raw(fmt::format("{}", *number));
    } else if (const auto* duration = std::get_if<Duration>(&cell)) {
        json.string(seconds_of(*duration)).key(key + "_ns").raw(fmt::format("{}", duration->nanoseconds));
    } else if (const auto* ratio = std::get_if<double>(&cell)) {
        json.number(*ratio);
    } else {
        json.null();
    }
}

}  // namespace

void print_statistics(const Statistics& statistics, const Definitions& definitions, Grouping grouping,
                      OutputFile& output, const TableOptions& options) {
    const Sheet sheet = grouping == Grouping::name   ? by_name(statistics, definitions)
                        : grouping == Grouping::rank ? by_rank(statistics)
                                                     : by_pair(statistics);
    Table table(output, sheet.columns, options);
    Rows rows(table);
    for (const std::vector<Cell>& row : sheet.rows) {
        for (const std::size_t column : table.chosen()) {
            add_cell(rows, row[column]);
        }
        rows.end_row();
    }
    table.print(rows);
    table.finish();
}

void print_statistics_json(const Statistics& statistics, const Definitions& definitions, OutputFile& output) {
    std::string text;
    JsonWriter json(text);
    const Traffic& traffic = statistics.traffic;
    json.begin_object().key("events").number(statistics.events);
    json.key("sent").number(traffic.sent).key("received").number(traffic.received);
    write_member(json, "bytes", traffic.bytes_sent);
    json.key("messages").number(statistics.matched);
    json.key("unmatched").number(traffic.unmatched).key("backward").number(traffic.backward);
    json.key("unclosed").number(statistics.unclosed).key("stray_leaves").number(statistics.stray_leaves);
    for (const Sheet& sheet : {by_name(statistics, definitions), by_rank(statistics), by_pair(statistics)}) {
        json.key(sheet.key).begin_array();
        for (const std::vector<Cell>& row : sheet.rows) {
            json.begin_object();
            for (std::size_t column = 0; column < row.size(); ++column) {
                write_member(json, sheet.columns[column].name, row[column]);
            }
            json.end_object();
        }
        json.end_array();
    }
    json.end_object();
    output.write(as_bytes(text + '\n'));
}

void note_oddities(const Context& context, const Statistics& statistics) {
    const auto note = [&](std::uint64_t number, std::string_view what) {
        if (number > 0) {
            context.note(fmt::format("{}: {}", what, number));
        }
    };
    note(statistics.traffic.unmatched, "sends and receives without a partner");
    note(statistics.traffic.backward, "'muster trace sync' can repair the messages received before they were sent");
    note(statistics.unclosed, "states that end with the trace, for want of a leave");
    note(statistics.stray_leaves, "leaves that close nothing");
}

}  // namespace muster::trace
