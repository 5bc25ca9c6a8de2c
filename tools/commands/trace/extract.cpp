#include <commands/trace/commands.hpp>

#include <cli/options/numbered_outputs.hpp>
#include <commands/trace/query_options.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/operations/removal/audit.hpp>
#include <muster/trace/query/extract.hpp>
#include <muster/trace/query/thinning.hpp>
#include <muster/trace/query/windows.hpp>

namespace muster::cli {
namespace {

trace::Trace source_of(const trace::Trace& trace, const trace::Filter& filter, const trace::Thinning& thinning) {
    return thinning.keeps_all() ? trace : trace::thinned(trace, filter.window.ranks, thinning);
}

void write_pieces(const TraceInput& input, const FilterOptions& choice, const trace::Thinning& thinning,
                  const DataOutput& output, trace::Time length) {
    NumberedOutputs pieces(output, 'n', formats::Half::trace);
    const std::vector<Input> inputs = input.list("");
    const trace::Trace trace = input.open(inputs, TraceInput::Passes::any);
    trace::Filter filter = choice.filter_for(trace);
    // The pieces are counted from the start of the input, whatever is kept of that.
    if (filter.window.first == trace::earliest_time && !thinning.keeps_all()) {
        filter.window.first = trace.summary()->total().first;
    }
    const trace::Definitions definitions = trace::definitions_for(trace, filter);
    operations::name_omissions(trace.context(), trace.parts().accounts());
    Context without_progress = trace.context();
    without_progress.on_progress = nullptr;
    trace::for_each_window(
        source_of(trace, filter, thinning), filter, length, [&](std::int64_t number, trace::Stream& events) {
            OutputFile& file = pieces.open(number, inputs);
            const std::uint64_t count =
                pump(without_progress, events,
                     *formats::create_trace_sink(without_progress, pieces.format(), definitions, file));
            count == 0 ? pieces.discard_last() : file.close();
        });
    if (pieces.empty()) {
        trace.context().note("no event was chosen");
    }
    pieces.commit(trace.context());
}

Exit run_trace_extract(Invocation& call) {
    const TraceInput input(call);
    const FilterOptions choice(call);
    const DataOutput output(call);
    std::optional<trace::Time> length;
    call.option("--every", "TIME", "A file for each stretch of this length; %n in FILE is its number",
                [&](const std::string& text) {
                    if (length = trace::parse_time(text, "--every"); *length <= 0) {
                        fail(Fault::usage, "--every: '{}' is not more than 0", text);
                    }
                });
    trace::Thinning thinning;
    call.option("--min-duration", "TIME", "Leave out the states that last less", [&](const std::string& text) {
        thinning.least_duration = std::max<trace::Time>(trace::parse_time(text, "--min-duration"), 0);
    });
    call.option("--depth", "D", "Leave out the states below this level of nesting, from 0",
                [&](const std::string& text) { thinning.most_depth = parse_integer(text, "--depth", 0); });
    call.parse();
    if (length) {
        write_pieces(input, choice, thinning, output, *length);
        return Exit::done;
    }

    const formats::Format& format = output.format(formats::Half::trace);
    const trace::Trace trace =
        input.open(output.path(), thinning.keeps_all() ? choice.passes(true) : TraceInput::Passes::any);
    const trace::Filter filter = choice.filter_for(trace);
    const trace::Definitions definitions = trace::definitions_for(trace, filter);
    OutputFile file = output.open(format);
    operations::name_omissions(call.context(), trace.parts().accounts());
    const trace::Trace source = source_of(trace, filter, thinning);
    if (trace::pump(call.context(), *trace::extract(source, filter),
                    *formats::create_trace_sink(call.context(), format, definitions, file)) == 0) {
        call.context().note("no event was chosen");
    }
    file.commit();
    return Exit::done;
}

}  // namespace

const Command trace_extract{.name = "trace extract",
                            .summary = "Write a part of a trace as a trace",
                            .examples =
                                "muster trace extract run.mtr --since start+10s --until start+11s -o second.mtr\n"
                                "muster trace extract run.mtr --rank 0-3 -o four.clog2\n"
                                "muster trace extract run.mtr --every 10s -o 'part-%n.json'",
                            .run = run_trace_extract};

}  // namespace muster::cli
