#include <muster/trace/text/statistics_sheets.hpp>

#include <muster/trace/analysis/name_kinds.hpp>
#include <muster/trace/time.hpp>

#include <fmt/core.h>

namespace muster::trace {
namespace {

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

}  // namespace

Sheet names_sheet(const MeasurementPointer& found, const Definitions& definitions) {
    Sheet sheet{.name = "names", .columns = {Column::of_text("name")}, .measure = "exclusive"};
    sheet.add_numbers({"calls", "inclusive", "exclusive", "imbalance", "busiest", "events", "bytes", "min", "max"});
    sheet.columns.push_back({.name = "category"});
    sheet.column("events").spare = 1;
    sheet.column("bytes").spare = 2;
    for (Column& column : std::span(sheet.columns).last(3)) {
        column.on_request = true;
    }
    const Statistics& statistics = found->statistics;
    std::vector<std::size_t> ids;
    for (std::size_t id = 0; id < statistics.names.size(); ++id) {
        // Messages have no name, and tables of their own.
        if (statistics.names[id].calls > 0 || (id > 0 && statistics.names[id].events > 0)) {
            ids.push_back(id);
        }
    }
    std::ranges::stable_sort(ids, std::greater(), [&](std::size_t id) { return statistics.names[id].exclusive; });
    std::ranges::stable_partition(ids, [&](std::size_t id) { return !is_bookkeeping(definitions.names[id]); });
    sheet.for_each_row = [found, &statistics, &definitions, ids = std::move(ids)](const VisitRow& visit) {
        const Scope& scope = statistics.scope;
        const bool compares_ranks = scope.ranks.is_all() || statistics.ranks.size() > 1;
        for (const std::size_t id : ids) {
            const NameStatistics& name = statistics.names[id];
            const auto if_called = [&](std::uint64_t time) { return only_if(name.calls > 0, Duration{time}); };
            visit({definitions.names[id].text, only_if(scope.states, count_cell(name.calls)),
                   only_if(scope.states, Duration{name.inclusive}), only_if(scope.states, Duration{name.exclusive}),
                   only_if(name.busiest != unknown && compares_ranks, name.imbalance),
                   only_if(compares_ranks, rank_cell(name.busiest)), only_if(scope.events, count_cell(name.events)),
                   only_if(found->bytes[id].has_value(), found->bytes[id].value_or(0)), if_called(name.shortest),
                   if_called(name.longest), definitions.names[id].category});
        }
    };
    return sheet;
}

Sheet ranks_sheet(const MeasurementPointer& found) {
    Sheet sheet{.name = "ranks", .measure = "time"};
    sheet.add_numbers({"rank", "events", "calls", "time", "sent", "received", "bytes_sent", "bytes_received",
                       "unmatched", "backward", "mpi_share", "mpi"});
    // Standard error tells of these two.
    sheet.column("unmatched").spare = sheet.column("backward").spare = 2;
    sheet.column("events").spare = 1;
    sheet.column("mpi").on_request = true;
    sheet.for_each_row = [found](const VisitRow& visit) {
        const Scope& scope = found->statistics.scope;
        const Matching matching(*found);
        for (const auto& [rank, own] : found->statistics.ranks) {
            const Traffic& traffic = own.traffic;
            const bool has_mpi = found->in_mpi.contains(rank);
            const Measurement::InMpi in_mpi = has_mpi ? found->in_mpi.at(rank) : Measurement::InMpi();
            visit({count_cell(rank), count_cell(own.events), only_if(scope.states, count_cell(own.calls)),
                   only_if(scope.states, Duration{own.time}), only_if(scope.sends, count_cell(traffic.sent)),
                   only_if(scope.receives, count_cell(traffic.received)), only_if(scope.sends, traffic.bytes_sent),
                   only_if(scope.receives, traffic.bytes_received),
                   only_if(matching.of_rank(rank), count_cell(traffic.unmatched)),
                   only_if(matching.of_rank(rank), count_cell(traffic.backward)),
                   only_if(has_mpi, share_cell(in_mpi.time, distance(in_mpi.life.first, in_mpi.life.last))),
                   only_if(has_mpi, Duration{in_mpi.time})});
        }
    };
    return sheet;
}

Sheet pairs_sheet(const MeasurementPointer& found) {
    Sheet sheet{.name = "pairs", .keys = 2, .measure = "bytes"};
    sheet.add_numbers({"sender", "receiver", "messages", "bytes", "received", "unmatched", "backward"});
    sheet.for_each_row = [found](const VisitRow& visit) {
        const Statistics& statistics = found->statistics;
        const Matching matching(*found);
        while (const std::optional<Measurement::OfPair> pair = found->next_pair()) {
            const std::pair ranks(pair->sender, pair->receiver);
            const Traffic& traffic = pair->traffic;
            const bool has_sends = statistics.scope.sends && matching.has(ranks.first);
            visit({rank_cell(ranks.first), rank_cell(ranks.second), only_if(has_sends, count_cell(traffic.sent)),
                   only_if(has_sends, traffic.bytes_sent),
                   only_if(statistics.scope.receives && matching.has(ranks.second), count_cell(traffic.received)),
                   only_if(matching.of_pair(ranks), count_cell(traffic.unmatched)),
                   only_if(matching.of_pair(ranks), count_cell(traffic.backward))});
        }
    };
    return sheet;
}

void add_totals(Document& document, const Measurement& found) {
    const Statistics& statistics = found.statistics;
    const Traffic& traffic = statistics.traffic;
    const Scope& scope = statistics.scope;
    const bool matches = Matching(found).of_any();
    document.add("events", count_cell(statistics.events));
    document.add("sent", only_if(scope.sends, count_cell(traffic.sent)));
    document.add("received", only_if(scope.receives, count_cell(traffic.received)));
    document.add("bytes", only_if(scope.sends, traffic.bytes_sent));
    document.add("messages", only_if(matches, count_cell(statistics.matched)));
    document.add("unmatched", only_if(matches, count_cell(traffic.unmatched)));
    document.add("backward", only_if(matches, count_cell(traffic.backward)));
    document.add("unclosed", only_if(scope.states, count_cell(statistics.unclosed)));
    document.add("stray_leaves", count_cell(statistics.stray_leaves));
}

std::vector<std::string> oddities_in(const Statistics& statistics) {
    std::vector<std::string> notes;
    const auto note = [&](std::uint64_t number, std::string_view what) {
        if (number > 0) {
            notes.push_back(fmt::format("{}: {}", what, number));
        }
    };
    note(statistics.traffic.unmatched, "sends and receives without a partner");
    note(statistics.traffic.backward, "'muster trace sync' can repair the messages received before they were sent");
    note(statistics.unclosed, "states that end with the trace, for want of a leave");
    note(statistics.stray_leaves, "leaves that close nothing");
    return notes;
}

}  // namespace muster::trace
