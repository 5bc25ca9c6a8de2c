#include <commands/trace/commands.hpp>

#include <cli/options/output.hpp>
#include <cli/options/trace_input.hpp>

#include <muster/trace/text/diagnosis_printer.hpp>
#include <muster/trace/text/verdict.hpp>

namespace muster::cli {
namespace {

// The logs of a job that runs or was killed break off, which is no loss here. Any other damage is, as everywhere.
void accept_unfinished_logs(Context& context, bool& is_whole) {
    context.on_loss = [&is_whole, may_salvage = std::exchange(context.salvage, true),
                       report = context.on_loss](const std::string& message) {
        if (message.find(": truncated at byte ") != std::string::npos ||
            message.find(": is empty") != std::string::npos) {
            is_whole = false;
        } else if (may_salvage) {
            report(message);
        } else {
            throw Error(Fault::usage, message, "--salvage goes on with what is whole");
        }
    };
}

Exit run_trace_stuck(Invocation& call) {
    const TraceInput input(call);
    const ReportOutput output(call);
    call.parse();

    bool is_whole = true;
    accept_unfinished_logs(call.context(), is_whole);
    const trace::Trace trace = input.open(output.path(), TraceInput::Passes::any);
    OutputFile file = output.open();
    const trace::Diagnosis diagnosis(trace, is_whole);
    const std::string verdict = trace::verdict_of(diagnosis, trace.definitions());
    bool has_verdict = true;
    if (output.json()) {
        trace::print_diagnosis_json(diagnosis, trace.definitions(), file);
    } else if (trace::print_standings(diagnosis, trace.definitions(), file, output.table_options()) ==
               TableStyle::aligned) {
        file.write(as_bytes("\n" + verdict + "\n"));
    } else {
        has_verdict = false;
    }
    file.commit();
    if (!has_verdict) {
        call.context().note(verdict);
    }
    return diagnosis.has_ended_well() ? Exit::answer_is_no : Exit::done;
}

}  // namespace

const Command trace_stuck{.name = "trace stuck",
                          .summary = "Say why a job hangs or has died",
                          .examples =
                              "muster trace stuck hung/\n"
                              "muster trace stuck hung/ --json | jq .culprits",
                          .run = run_trace_stuck};

}  // namespace muster::cli
