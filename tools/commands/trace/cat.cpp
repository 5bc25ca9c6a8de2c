#include <commands/trace/commands.hpp>

#include <cli/options/timeout.hpp>
#include <commands/trace/query_options.hpp>

namespace muster::cli {
namespace {

void follow(const Context& context, const TraceInput& input, const RowOptions& rows,
            trace::live::FollowOptions options) {
    if (const std::string from = lower_case(input.options().from());
        !from.empty() && from != formats::formats_of(formats::Half::trace).front()->name) {
        fail(Fault::usage, "--follow reads only native logs (.mtr), not {}", from);
    }
    if (input.assigns_ranks()) {
        fail(Fault::usage, "--follow does not go with --as-rank");
    }
    rows.apply_to(options);
    options.expected_ranks = input.options().expected_ranks();
    const TextOutput& output = rows.output();
    const std::string& target = output.path();
    output.require_lines();
    const std::vector<std::string> paths = expand_lists(context, input.options().arguments(), target);
    const FileStatus existing = status_of(target);
    for (const std::string& path : paths) {
        if (target != "-" && (path == target || (existing.type != FileStatus::Type::missing &&
                                                 status_of(path).identity == existing.identity))) {
            fail(Fault::usage, "{}: is both an input and the output", path);
        }
    }
    trace::live::follow(context, paths, options, [&] {
        return target == "-" ? LiveOutput(output.open()) : LiveOutput(target, output.overwrite());
    });
}

Exit run_trace_cat(Invocation& call) {
    const TraceInput input(call);
    const RowOptions rows(call);
    bool follows = false;
    trace::live::FollowOptions live;
    call.group("Live");
    call.flag("--follow", follows, "Print events while the job is still writing its logs");
    call.option(
        "--hold", "TIME", "Keep events back so long for a silent rank (default 3s)", [&live](const std::string& text) {
            const trace::Time time = trace::parse_time(lower_case(text).ends_with('m') ? text + "in" : text, "--hold");
            if (time < 0) {
                fail(Fault::usage, "--hold: '{}' is less than 0", text);
            }
            live.hold = std::chrono::nanoseconds(time);
        });
    add_timeout_option(call, live.timeout);
    call.parse();

    if (follows) {
        follow(call.context(), input, rows, live);
        return Exit::done;
    }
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
                            "muster trace cat logs/ --follow --kind send,recv\n"
                            "muster trace cat logs/ --relative --columns time,rank,kind,name --to csv",
                        .run = run_trace_cat};

}  // namespace muster::cli
