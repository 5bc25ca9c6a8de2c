#include <muster/trace/text/wait_sheets.hpp>

#include <muster/base/text/parse.hpp>
#include <muster/trace/text/findings.hpp>

namespace muster::trace {
namespace {

using waits::Analysis;
using waits::TimeSums;

Sheet shares_sheet(const char* name, const char* measure, const Analysis& analysis, waits::Shares& shares,
                   Total whole) {
    return {
        .name = name,
        .columns = {Column::of_numbers("rank"), Column::of_text("name"), Column::of_text("site"),
                    Column::of_text("function", 1), Column::of_numbers(measure), Column::of_numbers("share")},
        .for_each_row = [&analysis, &shares, whole](const VisitRow& visit) {
            while (const waits::Share* const share = shares.next()) {
                const Activity& activity = (*analysis.activities)[share->activity];
                visit({count_cell(share->rank), activity.label(analysis.trace.definitions()), text_cell(activity.site),
                       text_cell(activity.function), Duration{share->time}, share_cell(share->time, whole)});
            }
        }};
}

void add_sum_columns(Sheet& sheet) {
    sheet.add_numbers({"waited", "caused", "critical"});
    for (const char* const kind : waits::wait_kind_names) {
        sheet.columns.push_back(Column::of_numbers(kind, 1));
    }
}

std::vector<Cell> with_sums(std::vector<Cell> cells, const TimeSums& sums) {
    for (const std::uint64_t time :
         {sums.waited(), sums.caused, sums.critical, sums.waits[0], sums.waits[1], sums.waits[2]}) {
        cells.emplace_back(Duration{time});
    }
    return cells;
}

Sheet waiting_ranks_sheet(const Analysis& analysis) {
    Sheet sheet{.name = "ranks", .columns = {Column::of_numbers("rank")}};
    add_sum_columns(sheet);
    sheet.columns.push_back(Column::of_numbers("outside_mpi", 2));
    sheet.for_each_row = [&analysis](const VisitRow& visit) {
        for (const auto& [rank, own] : analysis.ranks) {
            std::vector<Cell> cells = with_sums({count_cell(rank)}, own.sums);
            cells.push_back(only_if(own.outside_mpi.has_value(), Duration{own.outside_mpi.value_or(0)}));
            visit(cells);
        }
    };
    return sheet;
}

Sheet activities_sheet(const Analysis& analysis, bool by_site) {
    Sheet sheet{.name = by_site ? "sites" : "names", .columns = {Column::of_text("name")}};
    if (by_site) {
        sheet.columns.insert(sheet.columns.end(), {Column::of_text("site"), Column::of_text("function", 2)});
    }
    add_sum_columns(sheet);
    sheet.for_each_row = [&analysis, by_site](const VisitRow& visit) {
        using RowKey = std::tuple<Activity::Form, NameId, std::string_view, std::string_view>;
        std::map<RowKey, TimeSums> sums;
        for (ActivityId id = 0; id < analysis.by_activity.size(); ++id) {
            const Activity& own = (*analysis.activities)[id];
            if (const TimeSums& more = analysis.by_activity[id]; more.waited() + more.caused + more.critical > 0) {
                sums[by_site ? RowKey(own.form, own.name, own.site, own.function) : RowKey(own.form, own.name, "", "")]
                    .include(more);
            }
        }
        std::vector<std::pair<RowKey, TimeSums>> rows(sums.begin(), sums.end());
        std::ranges::stable_sort(rows, std::greater(),
                                 [](const auto& row) { return row.second.waited() + row.second.caused; });
        for (const auto& [key, own] : rows) {
            const auto [form, name, site, function] = key;
            const std::string label = Activity{form, name}.label(analysis.trace.definitions());
            visit(with_sums(
                by_site ? std::vector<Cell>{label, text_cell(site), text_cell(function)} : std::vector<Cell>{label},
                own));
        }
    };
    return sheet;
}

Sheet listing_sheet(Analysis& analysis) {
    Sheet sheet{.name = "waits"};
    sheet.add_numbers({"start", "waited", "rank", "thread", "late_rank"});
    sheet.columns.insert(sheet.columns.end(), {{.name = "kind"}, Column::of_text("name"), Column::of_text("site", 1)});
    sheet.for_each_row = [&analysis](const VisitRow& visit) {
        while (const waits::ListedWait* const wait = analysis.listed.next()) {
            const Activity& call = (*analysis.activities)[wait->call];
            visit({Duration{wait->start < 0 ? distance(wait->start, 0) : distance(0, wait->start), wait->start < 0},
                   Duration{wait->duration}, count_cell(wait->location.rank), count_cell(wait->location.thread),
                   count_cell(wait->partner), waits::wait_kind_names.at(static_cast<std::size_t>(wait->kind)),
                   call.label(analysis.trace.definitions()), text_cell(call.site)});
        }
    };
    return sheet;
}

}  // namespace

WaitGrouping parse_wait_grouping(std::string_view text) {
    return static_cast<WaitGrouping>(parse_choice(text, "--by", {"cause", "rank", "name", "site", "path", "wait"}));
}

Sheet waits_sheet(Analysis& analysis, WaitGrouping grouping) {
    using enum WaitGrouping;
    Sheet sheet = grouping == cause ? shares_sheet("causes", "caused", analysis, analysis.causes, analysis.total.caused)
                  : grouping == path
                      ? shares_sheet("critical_path", "time", analysis, analysis.critical_path, analysis.total.critical)
                  : grouping == rank ? waiting_ranks_sheet(analysis)
                  : grouping == wait ? listing_sheet(analysis)
                                     : activities_sheet(analysis, grouping == site);
    if (!analysis.lack.empty()) {
        sheet.for_each_row = [](const VisitRow&) {};
    }
    return sheet;
}

void print_waits_json(Analysis& analysis, WaitGrouping grouping, OutputFile& output) {
    const bool has_answer = analysis.lack.empty();
    Document document(output);
    JsonWriter& json = document.json;
    json.key("findings").begin_array();
    std::ranges::for_each(findings_of(analysis), [&](const std::string& sentence) { json.string(sentence); });
    json.end_array();
    for (const auto& [key, time] : {std::pair("wait", analysis.total.waited()), {"run", analysis.run_time}}) {
        has_answer ? document.add(key, Duration{time})
                   : void(json.key(key).null().key(std::string(key) + "_ns").null());
    }
    document.add("wait_share", only_if(has_answer, share_cell(analysis.total.waited(), analysis.thread_time)));
    json.key("clocks_repaired").boolean(analysis.is_repaired).key("efficiency");
    if (const std::optional<waits::Efficiency>& efficiency = analysis.efficiency) {
        json.begin_object().key("parallel").number(efficiency->parallel());
        json.key("load_balance").number(efficiency->load_balance);
        json.key("communication").number(efficiency->communication).end_object();
    } else {
        json.null();
    }
    using enum WaitGrouping;
    for (const WaitGrouping each : {rank, cause, path, name, site, wait}) {
        if (each == rank || each == cause || each == path || each == grouping) {
            document.add(waits_sheet(analysis, each));
        }
    }
    document.finish();
}

}  // namespace muster::trace
