#include <commands/trace/commands.hpp>

#include <cli/options/output.hpp>
#include <cli/options/trace_input.hpp>

#include <muster/trace/text/listing.hpp>

namespace muster::cli {
namespace {

Exit run_trace_ls(Invocation& call) {
    const TraceInput input(call);
    const ReportOutput output(call);
    call.parse();

    const trace::Trace trace = input.open(output.path(), TraceInput::Passes::any);
    OutputFile file = output.open();
    if (output.json()) {
        trace::print_listing_json(trace, file);
    } else {
        trace::print_listing(trace, file, output.table_options());
    }
    file.commit();
    return Exit::done;
}

}  // namespace

const Command trace_ls{.name = "trace ls",
                       .summary = "List a trace's ranks, times, event counts, names and corrections",
                       .examples =
                           "muster trace ls run.mtr\n"
                           "muster trace ls logs/ --json | jq .kinds",
                       .run = run_trace_ls};

}  // namespace muster::cli
