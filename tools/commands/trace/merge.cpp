#include <commands/trace/commands.hpp>

#include <cli/output_options.hpp>
#include <cli/trace_input.hpp>

namespace muster::cli {
namespace {

Exit run(Invocation& call) {
    const TraceInput input(call);
    const DataOutput output(call);
    call.parse();

    const formats::Format& format = output.format(formats::Half::trace);
    const trace::Trace trace = input.open(output.path(), TraceInput::Passes::one);
    OutputFile file = output.open(format);
    formats::write_trace(trace, format, file);
    file.commit();
    return Exit::done;
}

}  // namespace

const Command trace_merge{.name = "trace merge",
                          .alias = "trace convert",
                          .summary = "Merge event logs into one trace, ordered by time",
                          .examples =
                              "muster trace merge log.*.mtr -o run.mtr\n"
                              "muster trace merge logs/ --expect 4096 -o run.mtr\n"
                              "muster trace merge clog2_*_taskID=* | muster trace cat - | head",
                          .run = run};

}  // namespace muster::cli
