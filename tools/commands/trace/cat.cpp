#include <commands/trace/commands.hpp>

#include <cli/output_options.hpp>
#include <commands/trace/trace_input.hpp>

#include <muster/trace/text/event_printer.hpp>

namespace muster::cli {
namespace {

Exit run(Invocation& call) {
    const TraceInput input(call);
    const TextOutput output(call);
    bool relative = false;
    call.flag("--relative", relative, "Print times from the trace's first event");
    call.parse();

    const trace::Trace trace = input.open(output.path(), relative ? TraceInput::Passes::any : TraceInput::Passes::one);
    OutputFile file = output.open();
    const trace::PrintOptions options{.table = output.table_options(),
                                      .origin = relative ? trace.summary()->total().first : 0};
    trace::pump(call.context(), *trace.read(), *trace::create_event_printer(trace.definitions(), file, options),
                trace.event_count());
    file.commit();
    return Exit::done;
}

}  // namespace

const Command trace_cat{.name = "trace cat",
                        .summary = "Print events as text, in time order",
                        .examples =
                            "muster trace cat run.mtr | head\n"
                            "muster trace cat logs/ --relative --columns time,rank,kind,name --to csv",
                        .run = run};

}  // namespace muster::cli
