#include <muster/trace/text/grouping.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/trace/analysis/stats/breakdown.hpp>
#include <muster/trace/analysis/stats/counters.hpp>
#include <muster/trace/analysis/stats/gpu_time.hpp>
#include <muster/trace/analysis/stats/steps.hpp>
#include <muster/trace/definitions.hpp>
#include <muster/trace/text/statistics_sheets.hpp>

namespace muster::trace {
namespace {

using Key = Grouping::Key;

std::string lack_of(std::string_view things, const Filter& filter) {
    return fmt::format("the trace has no {}{}", things, filter.is_everything() ? "" : " that the filter admits");
}

// A site goes with its call, and a thread with its rank.
std::vector<Key> completed(std::vector<Key> keys) {
    for (const auto& [key, needed] : {std::pair(Key::site, Key::name), std::pair(Key::thread, Key::rank)}) {
        if (const auto found = std::ranges::find(keys, key);
            found != keys.end() && std::ranges::count(keys, needed) == 0) {
            keys.insert(found, needed);
        }
    }
    return keys;
}

std::vector<Column> columns_of(Key key) {
    switch (key) {
        case Key::name:
            return {Column::of_text("name")};
        case Key::rank:
            return {Column::of_numbers("rank")};
        case Key::thread:
            return {Column::of_numbers("thread")};
        case Key::category:
            return {Column::of_text("category")};
        default:
            return {Column::of_text("site"), Column::of_text("function")};
    }
}

Sheet breakdown_sheet(const Trace& trace, const Filter& filter, const Grouping& asked) {
    const Grouping grouping{completed(asked.keys)};
    const auto found = std::make_shared<Breakdown>(
        trace, filter,
        BreakdownKeys{grouping.has(Key::rank), grouping.has(Key::thread), grouping.has(Key::name),
                      grouping.has(Key::category), grouping.has(Key::site)});
    const bool is_of_sites = asked.keys == std::vector{Key::site};
    Sheet sheet{.name = is_of_sites ? "sites" : "rows", .measure = is_of_sites ? "time" : "exclusive"};
    for (const Key key : grouping.keys) {
        std::ranges::copy(columns_of(key), std::back_inserter(sheet.columns));
    }
    sheet.keys = sheet.columns.size();
    sheet.add_numbers({"calls", "inclusive", sheet.measure.c_str(), "bytes"});
    sheet.column("inclusive").on_request = is_of_sites;
    if (grouping.has(Key::thread)) {
        sheet.columns.push_back(Column::of_text("thread_name"));
    }
    // It tells two names of one text apart.
    const bool adds_category = grouping.has(Key::name) && !grouping.has(Key::category);
    if (adds_category) {
        sheet.columns.push_back(Column::of_text("category"));
        sheet.columns.back().on_request = true;
    }
    sheet.for_each_row = [found, grouping, adds_category, &definitions = trace.definitions()](const VisitRow& visit) {
        for (std::vector<Cell> cells; const Breakdown::Row* const row = found->rows.next(); cells.clear()) {
            const Activity& activity = found->activities[row->activity];
            const Name& name = definitions.names[activity.name];
            const std::array<Cell, 5> by_key{name.text, count_cell(row->location.rank),
                                             count_cell(row->location.thread), text_cell(name.category),
                                             text_cell(activity.site)};
            for (const Key key : grouping.keys) {
                cells.push_back(by_key.at(static_cast<std::size_t>(key)));
                cells.insert(cells.end(), key == Key::site ? 1 : 0, text_cell(activity.function));
            }
            const StateSums& sums = row->sums;
            cells.insert(cells.end(), {count_cell(sums.calls), Duration{sums.inclusive}, Duration{sums.exclusive},
                                       only_if(sums.transfers > 0, sums.bytes)});
            cells.insert(cells.end(), grouping.has(Key::thread) ? 1 : 0,
                         text_cell(name_of_thread(definitions, row->location)));
            cells.insert(cells.end(), adds_category ? 1 : 0, text_cell(name.category));
            visit(cells);
        }
    };
    if (grouping.has(Key::site) && !found->has_sites) {
        sheet.notes.emplace_back("no state has a call site; 'muster trace record' logs those of MPI calls");
    }
    return sheet;
}

Sheet gpus_sheet(const Trace& trace, const Filter& filter) {
    Sheet sheet{.name = "gpus", .measure = "span"};
    sheet.add_numbers({"rank", "span", "idle", "compute", "communication", "overlap"});
    const std::map<Rank, GpuTime> gpus = measure_gpus(trace, filter);
    sheet.for_each_row = [gpus](const VisitRow& visit) {
        for (const auto& [rank, own] : gpus) {
            visit({count_cell(rank), Duration{own.span}, Duration{own.idle}, Duration{own.compute},
                   Duration{own.communication}, Duration{own.overlap}});
        }
    };
    if (gpus.empty()) {
        sheet.notes.push_back(lack_of("GPU kernels, copies or memsets", filter));
    }
    return sheet;
}

Filter filter_of_steps(const Trace& trace, Filter filter, const Grouping& grouping) {
    const Definitions& definitions = trace.definitions();
    const bool is_given = !grouping.step_names.empty();
    std::vector<bool> is_step =
        names_matching(is_given ? trace.context() : Context(), definitions,
                       is_given ? grouping.step_names : std::vector<std::string>{"ProfilerStep#*"});
    for (NameId name = 0; name < is_step.size(); ++name) {
        // PyTorch repeats a step on the GPU's streams, for the kernels that it launched.
        const bool is_copy = filter.names.empty() && definitions.names[name].category == "gpu_user_annotation";
        is_step[name] = is_step[name] && filter.admits(name) && !is_copy;
    }
    filter.names = std::move(is_step);
    return filter;
}

void visit_spread(std::vector<Cell> cells, std::vector<Steps::OfRank> ranks, const VisitRow& visit) {
    const Steps::OfRank slowest = std::ranges::max(ranks, {}, &Steps::OfRank::duration);
    std::ranges::sort(ranks, {}, &Steps::OfRank::duration);
    const Total middle = Total{ranks[(ranks.size() - 1) / 2].duration} + ranks[ranks.size() / 2].duration;
    cells.insert(cells.end(), {count_cell(ranks.size()), Duration{ranks.front().duration}, Duration{middle / 2},
                               Duration{slowest.duration}, count_cell(slowest.rank)});
    visit(cells);
}

Sheet steps_sheet(const Trace& trace, const Filter& filter, const Grouping& grouping) {
    const bool by_rank = grouping.has(Key::rank);
    Sheet sheet{.name = "steps",
                .columns = {Column::of_text("step")},
                .keys = by_rank ? 3U : 2U,
                .measure = by_rank ? "duration" : "median"};
    by_rank ? sheet.add_numbers({"index", "rank", "duration"})
            : sheet.add_numbers({"index", "ranks", "min", "median", "max", "slowest"});
    const auto steps = std::make_shared<Steps>(trace, filter_of_steps(trace, filter, grouping));
    sheet.for_each_row = [steps, by_rank, &definitions = trace.definitions()](const VisitRow& visit) {
        steps->for_each([&](const Steps::Step& step) {
            const std::string_view name = definitions.names[step.name].text;
            if (!by_rank) {
                return visit_spread({name, count_cell(step.index)}, step.ranks, visit);
            }
            for (const auto& [rank, duration] : step.ranks) {
                visit({name, count_cell(step.index), count_cell(rank), Duration{duration}});
            }
        });
    };
    if (steps->empty()) {
        sheet.notes.emplace_back(grouping.step_names.empty()
                                     ? "there is no whole state ProfilerStep#*; --step-name says which states are steps"
                                     : "there is no whole step");
    }
    return sheet;
}

Sheet counters_sheet(const Trace& trace, const Filter& filter, bool by_rank) {
    Sheet sheet{.name = "counters", .columns = {Column::of_text("name")}, .keys = by_rank ? 2U : 1U, .measure = "mean"};
    sheet.columns.insert(sheet.columns.end(), by_rank ? 1 : 0, Column::of_numbers("rank"));
    sheet.columns.insert(sheet.columns.end(), {Column::of_numbers("samples"), Column::of_floats("min"),
                                               Column::of_floats("mean"), Column::of_floats("max")});
    const auto ranges = std::make_shared<Sums<CounterRange>>(trace.context());
    measure_counters(trace, filter, by_rank, *ranges);
    const auto first = ranges->next();
    sheet.for_each_row = [ranges, first, by_rank, &definitions = trace.definitions()](const VisitRow& visit) {
        for (auto entry = first; entry; entry = ranges->next()) {
            const CounterRange& range = entry->sum;
            std::vector<Cell> cells{definitions.names[entry->key >> 32U].text, count_cell(range.samples),
                                    Reading{range.least, !range.has_floats}, Reading{range.sum / range.samples},
                                    Reading{range.most, !range.has_floats}};
            cells.insert(cells.begin() + 1, by_rank ? 1 : 0, count_cell(entry->key & UINT32_MAX));
            visit(cells);
        }
    };
    if (!first) {
        sheet.notes.push_back(lack_of("counters", filter));
    }
    return sheet;
}

bool is_measured_together(const Grouping& grouping) {
    return grouping.keys.size() == 1 && (grouping.has(Key::name) || grouping.has(Key::rank) || grouping.has(Key::pair));
}

}  // namespace

std::vector<Key> Grouping::parse(std::string_view text) {
    Grouping all{.keys = {}};
    for (const std::string_view item : split(text, ", ")) {
        if (item.empty() && !trim(text).empty()) {
            continue;
        }
        const auto key = static_cast<Key>(parse_choice(
            item, "--by", {"name", "rank", "thread", "category", "site", "pair", "gpu", "step", "counter"}));
        all.keys.insert(all.keys.end(), all.has(key) ? 0 : 1, key);
    }
    const std::size_t beside_rank = all.keys.size() - (all.has(Key::rank) && !all.has(Key::pair) ? 1 : 0);
    if (all.keys.empty() || (std::ranges::max(all.keys) > Key::site && beside_rank > 1)) {
        throw Error(Fault::usage, fmt::format("--by: '{}' are no keys that go together", text),
                    "list any of name, rank, thread, category and site; gpu, step and counter go only with rank");
    }
    return all.keys;
}

Sheet statistics_sheet(const Trace& trace, const Filter& filter, const Grouping& grouping) {
    if (is_measured_together(grouping)) {
        const auto found =
            std::make_shared<Measurement>(trace, filter, grouping.has(Key::pair) ? Pairs::summed : Pairs::left_out);
        Sheet sheet = grouping.has(Key::name)   ? names_sheet(found, trace.definitions())
                      : grouping.has(Key::rank) ? ranks_sheet(found)
                                                : pairs_sheet(found);
        sheet.notes = oddities_in(found->statistics);
        if (const Traffic& traffic = found->statistics.traffic;
            grouping.has(Key::pair) && traffic.sent + traffic.received == 0) {
            sheet.notes.push_back(lack_of("messages", filter));
        }
        return sheet;
    }
    return grouping.has(Key::gpu)       ? gpus_sheet(trace, filter)
           : grouping.has(Key::step)    ? steps_sheet(trace, filter, grouping)
           : grouping.has(Key::counter) ? counters_sheet(trace, filter, grouping.has(Key::rank))
                                        : breakdown_sheet(trace, filter, grouping);
}

std::vector<std::string> print_statistics_json(const Trace& trace, const Filter& filter, const Grouping& grouping,
                                               OutputFile& output) {
    Document document(output);
    std::vector<std::string> notes;
    {
        const auto found = std::make_shared<Measurement>(trace, filter, Pairs::summed);
        add_totals(document, *found);
        document.add(names_sheet(found, trace.definitions()));
        document.add(ranks_sheet(found));
        document.add(pairs_sheet(found));
        notes = oddities_in(found->statistics);
    }
    for (const Key key : {Key::gpu, Key::counter}) {
        if (!grouping.has(key)) {
            document.add(statistics_sheet(trace, filter, {.keys = {key}}));
        }
    }
    if (!is_measured_together(grouping)) {
        const Sheet sheet = statistics_sheet(trace, filter, grouping);
        document.add(sheet);
        std::ranges::copy(sheet.notes, std::back_inserter(notes));
    }
    document.finish();
    return notes;
}

}  // namespace muster::trace
