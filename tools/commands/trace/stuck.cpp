#include <commands/trace/commands.hpp>

#include <cli/options/output.hpp>
#include <cli/options/trace_input.hpp>

#include <muster/trace/query/answers.hpp>
#include <muster/trace/text/diagnosis_printer.hpp>
#include <muster/trace/text/verdict.hpp>

namespace muster::cli {
namespace {

Exit run_trace_stuck(Invocation& call) {
    const TraceInput input(call);
    const ReportOutput output(call);
    call.parse();

    const std::shared_ptr<const bool> is_whole = trace::accept_unfinished_logs(call.context());
    const trace::Trace trace = input.open(output.path(), TraceInput::Passes::any);
    OutputFile file = output.open();
    const trace::Diagnosis diagnosis(trace, *is_whole);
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
