#include <commands/trace/commands.hpp>

#include <cli/options/numbered_outputs.hpp>
#include <commands/trace/query_options.hpp>

#include <muster/base/fail.hpp>
#include <muster/operations/removal/audit.hpp>
#include <muster/trace/query/extract.hpp>
#include <muster/trace/query/windows.hpp>

namespace muster::cli {
namespace {

void write_pieces(const TraceInput& input, const FilterOptions& choice, const DataOutput& output, trace::Time length) {
    NumberedOutputs pieces(output, 'n', formats::Half::trace);
    const std::vector<Input> inputs = input.list("");
    const trace::Trace trace = input.open(inputs, TraceInput::Passes::any);
    const trace::Filter filter = choice.filter_for(trace);
    const trace::Definitions definitions = trace::definitions_for(trace, filter.window.ranks);
    operations::name_omissions(trace.context(), trace.parts().accounts());
    Context without_progress = trace.context();
    without_progress.on_progress = nullptr;
    trace::for_each_window(trace, filter, length, [&](std::int64_t number, trace::Stream& events) {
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
    call.parse();
    if (length) {
        write_pieces(input, choice, output, *length);
        return Exit::done;
    }

    const formats::Format& format = output.format(formats::Half::trace);
    const trace::Trace trace = input.open(output.path(), choice.passes(true));
    const trace::Filter filter = choice.filter_for(trace);
    const trace::Definitions definitions = trace::definitions_for(trace, filter.window.ranks);
    OutputFile file = output.open(format);
    operations::name_omissions(call.context(), trace.parts().accounts());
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
                                "muster trace extract run.mtr --rank 0-3 -o four.clog2\n"
                                "muster trace extract run.mtr --every 10s -o 'part-%n.json'",
                            .run = run_trace_extract};

}  // namespace muster::cli
