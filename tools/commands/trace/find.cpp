#include <commands/trace/commands.hpp>

#include <commands/trace/query_options.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>

namespace muster::cli {
namespace {

Exit run_trace_find(Invocation& call) {
    using Text = const std::string&;
    using Side = trace::Search::Side;
    std::vector<trace::Moment> moments;
    std::optional<Side> side;
    std::optional<std::uint64_t> count;
    bool each_rank = false;
    const auto declare = [&](const char* name, std::optional<Side> meant, const char* help) {
        call.option(name, "TIME", help, [&, name, meant](Text text) {
            moments.push_back(trace::parse_moment(text, name));
            side = meant;
        });
    };
    call.group("Search");
    declare("--at", std::nullopt, "The states open at this time: 1.5, 250ms, start+10ms, end-1s");
    declare("--before", Side::before, "The last rows before this time");
    declare("--after", Side::after, "The first rows from this time on");
    call.option("-n,--count", "N", "How many rows (default 1)",
                [&](Text text) { count = parse_integer(text, "-n", 1); });
    call.flag("--each-rank", each_rank, "So many for every rank");
    const TraceInput input(call);
    const RowOptions rows(call);
    call.parse();
    if (moments.size() != 1) {
        fail(Fault::usage, "give one of --at, --before and --after");
    }
    if (count && !side) {
        fail(Fault::usage, "--at prints all that is open, so -n does not go with it");
    }

    const trace::Trace trace = input.open(rows.output().path(), TraceInput::Passes::any);
    trace::Question question = rows.question_for(trace);
    const trace::Time time = resolve(moments[0], trace);
    question.place = trace::Question::At{time};
    if (side) {
        question.place = trace::Search{.side = *side, .time = time, .count = count.value_or(1), .each_rank = each_rank};
    }
    if (rows.print(trace, question)) {
        return Exit::done;
    }
    if (!side) {
        call.context().note("nothing is open then; --before and --after show the nearest events");
    }
    return Exit::answer_is_no;
}

}  // namespace

const Command trace_find{.name = "trace find",
                         .summary = "Search a trace by time",
                         .examples =
                             "muster trace find run.mtr --at start+1.5s --rank 7\n"
                             "muster trace find run.mtr --before end+1ns -n 3 --each-rank\n"
                             "muster trace find run.mtr --after start --states --min-duration 1ms",
                         .run = run_trace_find};

}  // namespace muster::cli
