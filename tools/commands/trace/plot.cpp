#include <commands/trace/commands.hpp>

#include <cli/options/picture_output.hpp>
#include <commands/trace/query_options.hpp>

#include <muster/base/text/parse.hpp>
#include <muster/plot/trace/timeline.hpp>

namespace muster::cli {
namespace {

Exit run_trace_plot(Invocation& call) {
    const TraceInput input(call);
    const FilterOptions choice(call);
    plot::TimelineOptions options;
    std::optional<std::size_t> depth;
    call.option("--depth", "D", "Draw states below this level of nesting, from 0, as the one around them",
                [&](const std::string& text) { depth = parse_integer(text, "--depth", 0); });
    const PictureOutput output(call);
    call.option("--arrows", "N", "Draw the messages if there are no more than N (default 300)",
                [&](const std::string& text) { options.most_arrows = parse_integer(text, "--arrows", 0, 1'000'000); });
    call.parse();

    const std::vector<Input> inputs = input.list(output.path());
    OutputFile file = output.open();
    const plot::Canvas canvas = output.canvas(file);
    const trace::Trace trace = input.open(inputs, TraceInput::Passes::any);
    options.filter = choice.filter_for(trace);
    options.filter.depth = depth;
    const plot::Figure figure = plot::timeline(trace, options, canvas);
    call.end_progress();
    canvas.draw(figure, file);
    file.commit();
    return Exit::done;
}

}  // namespace

const Command trace_plot{.name = "trace plot",
                         .summary = "Draw a timeline, in the terminal or as a picture",
                         .examples =
                             "muster trace plot run.mtr\n"
                             "muster trace plot run.mtr --since start+1ms --until start+2ms -o part.png\n"
                             "muster trace plot logs/ --name 'MPI_*' -o mpi.pdf",
                         .run = run_trace_plot};

}  // namespace muster::cli
