#include <commands/trace/commands.hpp>

#include <commands/trace/query_options.hpp>

namespace muster::cli {
namespace {

Exit run(Invocation& call) {
    const TraceInput input(call);
    const RowOptions rows(call);
    call.parse();

    const trace::Trace trace = input.open(rows.output().path(), rows.passes());
    rows.print(trace, rows.question_for(trace));
    return Exit::done;
}

}  // namespace

const Command trace_cat{.name = "trace cat",
                        .summary = "Print events, states or messages as text, in time order",
                        .examples =
                            "muster trace cat run.mtr | head\n"
                            "muster trace cat run.mtr --since start+1s --until start+2s --rank 0-3\n"
                            "muster trace cat run.mtr --states --name 'MPI_*' --min-duration 10ms\n"
                            "muster trace cat logs/ --relative --columns time,rank,kind,name --to csv",
                        .run = run};

}  // namespace muster::cli
