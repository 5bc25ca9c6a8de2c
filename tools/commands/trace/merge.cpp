#include <commands/trace/commands.hpp>

#include <cli/output_options.hpp>
#include <cli/trace_input.hpp>
#include <cli/verify_options.hpp>
#include <muster/operations/verification.hpp>

namespace muster::cli {
namespace {

Exit run(Invocation& call) {
    const TraceInput input(call);
    const DataOutput output(call);
    const VerifyOptions verify(call);
    call.parse();

    const formats::Format& format = output.format(formats::Half::trace);
    const bool verifies = verify.is_wanted(format, output);
    const std::vector<Input> inputs = input.list(output.path());
    const trace::Trace trace = input.open(inputs, verifies ? TraceInput::Passes::any : TraceInput::Passes::one);
    OutputFile file = output.open(format);
    formats::write_trace(trace, format, file);
    if (verifies) {
        pump(call.context(), *trace.read(),
             *operations::create_trace_verifier(call.context(), format, trace.definitions(), file),
             trace.event_count());
        operations::require_unchanged(inputs);
    }
    file.commit();
    if (verify.may_remove_inputs()) {
        operations::remove_inputs(inputs);
    }
    return Exit::done;
}

}  // namespace

const Command trace_merge{.name = "trace merge",
                          .alias = "trace convert",
                          .summary = "Merge event logs into one trace, ordered by time",
                          .examples =
                              "muster trace merge log.*.mtr -o run.mtr\n"
                              "muster trace merge logs/ --expect 8 -o run.mtr\n"
                              "muster trace merge clog2_*_taskID=* | muster trace cat - | head",
                          .run = run};

}  // namespace muster::cli
