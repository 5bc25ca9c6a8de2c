#include <commands/trace/commands.hpp>

#include <commands/trace/query_options.hpp>

#include <muster/base/text/parse.hpp>
#include <muster/trace/text/statistics_printer.hpp>

namespace muster::cli {
namespace {

Exit run_trace_stats(Invocation& call) {
    using trace::Grouping;
    const TraceInput input(call);
    const FilterOptions choice(call);
    const ReportOutput output(call);
    Grouping grouping = Grouping::name;
    call.option("--by", "name|rank|pair|site", "What a row stands for (default: name)", [&](const std::string& text) {
        grouping = static_cast<Grouping>(parse_choice(text, "--by", {"name", "rank", "pair", "site"}));
    });
    call.parse();

    const trace::Trace trace = input.open(output.path(), TraceInput::Passes::any);
    OutputFile file = output.open();
    const trace::Filter filter = choice.filter_for(trace);
    const auto sites = grouping == Grouping::site ? std::optional(trace::measure_sites(trace, filter)) : std::nullopt;
    if (sites && !output.json()) {
        trace::print_sites(*sites, trace.definitions(), file, output.table_options());
        file.commit();
        return Exit::done;
    }
    trace::Measurement found(
        trace, filter, output.json() || grouping == Grouping::pair ? trace::Pairs::summed : trace::Pairs::left_out);
    if (output.json()) {
        trace::print_statistics_json(found, sites, trace.definitions(), file);
    } else {
        trace::print_statistics(found, trace.definitions(), grouping, file, output.table_options());
    }
    file.commit();
    trace::note_oddities(call.context(), found.statistics);
    return Exit::done;
}

}  // namespace

const Command trace_stats{.name = "trace stats",
                          .summary = "Sum up time by name, rank or call site, and messages between ranks",
                          .examples =
                              "muster trace stats run.mtr | head\n"
                              "muster trace stats run.mtr --by rank --name 'MPI_*'\n"
                              "muster trace stats run.mtr --by pair --since end-1s\n"
                              "muster trace stats run.mtr --by site | head",
                          .run = run_trace_stats};

}  // namespace muster::cli
