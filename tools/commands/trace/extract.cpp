#include <commands/trace/commands.hpp>

#include <commands/trace/query_options.hpp>

#include <muster/trace/query/extract.hpp>

namespace muster::cli {
namespace {

Exit run(Invocation& call) {
    const TraceInput input(call);
    const FilterOptions choice(call);
    const DataOutput output(call);
    call.parse();

    const formats::Format& format = output.format(formats::Half::trace);
    const trace::Trace trace = input.open(output.path(), choice.passes(true));
    const trace::Filter filter = choice.filter_for(trace);
    const trace::Definitions definitions = trace::definitions_for(trace, filter.window.ranks);
    OutputFile file = output.open(format);
    if (trace::pump(call.context(), *trace::extract(trace, filter),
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
                                "muster trace extract run.mtr --rank 0-3 -o four.clog2",
                            .run = run};

}  // namespace muster::cli
