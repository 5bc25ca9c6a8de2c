#include <muster/trace/text/statistics_printer.hpp>

#include <muster/trace/text/cells.hpp>

#include <fmt/format.h>

#include <cmath>
#include <set>

namespace muster::trace {
namespace {

struct Duration {
    Total nanoseconds;
};
using Cell = std::variant<std::monostate, std::string_view, Total, Duration, double>;

using VisitRow = std::function<void(const std::vector<Cell>&)>;

// Rows are printed in batches of this many, since there may be millions.
constexpr std::size_t rows_at_a_time = 4096;

struct Sheet {
    std::string_view key;
    std::vector<Column> columns;
    std::function<void(const VisitRow&)> for_each_row;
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

Cell only_if(bool is_counted, const Cell& cell) { return is_counted ? cell : Cell(); }

// Whether messages can be matched, which takes both of their ends.
struct Matching {
    explicit Matching(const Measurement& found)
        : scope(&found.statistics.scope),
          with_partners(&found.with_partners),
          without_partners(&found.without_partners) {}

    [[nodiscard]] bool has(Rank rank) const { return rank == unknown || scope->ranks.contains(rank); }
    [[nodiscard]] bool of_pair(std::pair<Rank, Rank> ranks) const { return has(ranks.first) && has(ranks.second); }
    [[nodiscard]] bool of_rank(Rank rank) const {
        return (scope->sends || scope->receives) &&
               (with_partners->contains(rank) || !without_partners->contains(rank));
    }
    [[nodiscard]] bool of_any() const {
        return (scope->sends || scope->receives) && (!with_partners->empty() || without_partners->empty());
    }

    const Scope* scope;
    const std::set<Rank>* with_partners;
    const std::set<Rank>* without_partners;
};

Sheet by_name(const Statistics& statistics, const Definitions& definitions) {
    Sheet sheet{"names", numeric_columns({"name", "calls", "inclusive", "exclusive", "imbalance", "busiest", "events",
                                          "min", "max", "category"})};
    sheet.columns.front() = Column::of_text("name");
    sheet.columns.back().align = Column::Align::left;
    std::ranges::find(sheet.columns, "events", &Column::name)->spare = 1;
    for (Column& column : std::span(sheet.columns).last(3)) {
        column.on_request = true;
    }
    std::vector<std::pair<std::uint64_t, std::size_t>> ids;
    for (std::size_t id = 0; id < statistics.names.size(); ++id) {
        // Messages have no name, and tables of their own.
        if (statistics.names[id].calls > 0 || (id > 0 && statistics.names[id].events > 0)) {
            ids.emplace_back(statistics.names[id].exclusive, id);
        }
    }
    std::ranges::stable_sort(ids, std::greater(), [](const auto& entry) { return entry.first; });
    sheet.for_each_row = [&statistics, &definitions, ids = std::move(ids)](const VisitRow& visit) {
        const Scope& scope = statistics.scope;
        const bool compares_ranks = scope.ranks.is_all() || statistics.ranks.size() > 1;
        for (const auto& entry : ids) {
            const std::size_t id = entry.second;
            const NameStatistics& name = statistics.names[id];
            const auto if_called = [&](std::uint64_t time) { return name.calls > 0 ? Duration{time} : Cell(); };
            visit({definitions.names[id].text, only_if(scope.states, count(name.calls)),
                   only_if(scope.states, Duration{name.inclusive}), only_if(scope.states, Duration{name.exclusive}),
                   only_if(name.busiest != unknown && compares_ranks, name.imbalance),
                   only_if(compares_ranks, rank_cell(name.busiest)), only_if(scope.events, count(name.events)),
                   if_called(name.shortest), if_called(name.longest), definitions.names[id].category});
        }
    };
    return sheet;
}

Sheet by_rank(const Measurement& found) {
    Sheet sheet{"ranks", numeric_columns({"rank", "events", "calls", "time", "sent", "received", "bytes_sent",
                                          "bytes_received", "unmatched", "backward"})};
    // Standard error tells of the last two.
    sheet.columns.back().spare = sheet.columns.end()[-2].spare = 2;
    std::ranges::find(sheet.columns, "events", &Column::name)->spare = 1;
    sheet.for_each_row = [&found](const VisitRow& visit) {
        const Scope& scope = found.statistics.scope;
        const Matching matching(found);
        for (const auto& [rank, own] : found.statistics.ranks) {
            const Traffic& traffic = own.traffic;
            visit({count(rank), count(own.events), only_if(scope.states, count(own.calls)),
                   only_if(scope.states, Duration{own.time}), only_if(scope.sends, count(traffic.sent)),
                   only_if(scope.receives, count(traffic.received)), only_if(scope.sends, traffic.bytes_sent),
                   only_if(scope.receives, traffic.bytes_received),
                   only_if(matching.of_rank(rank), count(traffic.unmatched)),
                   only_if(matching.of_rank(rank), count(traffic.backward))});
        }
    };
    return sheet;
}

Sheet by_pair(Measurement& found) {
    Sheet sheet{"pairs",
                numeric_columns({"sender", "receiver", "messages", "bytes", "received", "unmatched", "backward"})};
    sheet.for_each_row = [&found](const VisitRow& visit) {
        const Statistics& statistics = found.statistics;
        const Matching matching(found);
        while (const std::optional<Measurement::OfPair> pair = found.next_pair()) {
            const std::pair ranks(pair->sender, pair->receiver);
            const Traffic& traffic = pair->traffic;
            const bool has_sends = statistics.scope.sends && matching.has(ranks.first);
            visit({rank_cell(ranks.first), rank_cell(ranks.second), only_if(has_sends, count(traffic.sent)),
                   only_if(has_sends, traffic.bytes_sent),
                   only_if(statistics.scope.receives && matching.has(ranks.second), count(traffic.received)),
                   only_if(matching.of_pair(ranks), count(traffic.unmatched)),
                   only_if(matching.of_pair(ranks), count(traffic.backward))});
        }
    };
    return sheet;
}

Sheet by_site(const std::vector<SiteStatistics>& sites, const Definitions& definitions) {
    return {"sites",
            {Column::of_text("name"), Column::of_text("site"), Column::of_text("function"), Column::of_numbers("calls"),
             Column::of_numbers("time"), Column::of_numbers("bytes")},
            [&](const VisitRow& visit) {
                for (const SiteStatistics& row : sites) {
                    visit({definitions.names[row.name].text, only_if(!row.site.empty(), row.site),
                           only_if(!row.function.empty(), row.function), count(row.calls), Duration{row.time},
                           only_if(row.bytes.has_value(), count(row.bytes.value_or(0)))});
                }
            }};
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

void print_sheet(const Sheet& sheet, OutputFile& output, const TableOptions& options) {
    Table table(output, sheet.columns, options);
    Rows rows(table);
    std::size_t count = 0;
    sheet.for_each_row([&](const std::vector<Cell>& row) {
        for (const std::size_t column : table.chosen()) {
            add_cell(rows, row[column]);
        }
        rows.end_row();
        if (++count % rows_at_a_time == 0) {
            table.print(std::exchange(rows, Rows(table)));
        }
    });
    table.print(rows);
    table.finish();
}

}  // namespace

void print_statistics(Measurement& found, const Definitions& definitions, Grouping grouping, OutputFile& output,
                      const TableOptions& options) {
    print_sheet(grouping == Grouping::name   ? by_name(found.statistics, definitions)
                : grouping == Grouping::rank ? by_rank(found)
                                             : by_pair(found),
                output, options);
}

void print_sites(const std::vector<SiteStatistics>& sites, const Definitions& definitions, OutputFile& output,
                 const TableOptions& options) {
    print_sheet(by_site(sites, definitions), output, options);
}

void print_statistics_json(Measurement& found, const std::optional<std::vector<SiteStatistics>>& sites,
                           const Definitions& definitions, OutputFile& output) {
    const Statistics& statistics = found.statistics;
    std::string text;
    JsonWriter json(text);
    const Traffic& traffic = statistics.traffic;
    json.begin_object().key("events").number(statistics.events);
    const Scope& scope = statistics.scope;
    const bool matches = Matching(found).of_any();
    write_member(json, "sent", only_if(scope.sends, count(traffic.sent)));
    write_member(json, "received", only_if(scope.receives, count(traffic.received)));
    write_member(json, "bytes", only_if(scope.sends, traffic.bytes_sent));
    write_member(json, "messages", only_if(matches, count(statistics.matched)));
    write_member(json, "unmatched", only_if(matches, count(traffic.unmatched)));
    write_member(json, "backward", only_if(matches, count(traffic.backward)));
    write_member(json, "unclosed", only_if(scope.states, count(statistics.unclosed)));
    json.key("stray_leaves").number(statistics.stray_leaves);
    std::vector<Sheet> sheets;
    sheets.push_back(by_name(found.statistics, definitions));
    sheets.push_back(by_rank(found));
    sheets.push_back(by_pair(found));
    if (sites) {
        sheets.push_back(by_site(*sites, definitions));
    }
    for (const Sheet& sheet : sheets) {
        json.key(sheet.key).begin_array();
        sheet.for_each_row([&](const std::vector<Cell>& row) {
            json.begin_object();
            if (text.size() > 64 * rows_at_a_time) {
                output.write(as_bytes(text));
                text.clear();
            }
            for (std::size_t column = 0; column < row.size(); ++column) {
                write_member(json, sheet.columns[column].name, row[column]);
            }
            json.end_object();
        });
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
