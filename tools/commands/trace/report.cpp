#include <commands/trace/commands.hpp>

#include <commands/trace/query_options.hpp>

#include <muster/base/text/parse.hpp>
#include <muster/plot/report/report.hpp>

namespace muster::cli {
namespace {

std::vector<std::string> words_for(const TraceInput& input, const Context& context) {
    std::vector<std::string> words = input.options().arguments();
    for (const auto& [file, rank] : input.open_options().assigned_ranks) {
        words.insert(words.end(), {"--as-rank", file + "=" + std::to_string(rank)});
    }
    if (!input.options().from().empty()) {
        words.insert(words.end(), {"--from", input.options().from()});
    }
    words.insert(words.end(), context.salvage ? 1 : 0, "--salvage");
    return words;
}

// Whoever reads the page has not seen standard error.
std::shared_ptr<const std::vector<std::string>> keep_notes(Context& context) {
    const auto notes = std::make_shared<std::vector<std::string>>();
    for (auto* const tell : {&context.on_note, &context.on_loss}) {
        *tell = [notes, say = *tell](const std::string& message) {
            constexpr std::size_t most = 64;
            notes->insert(notes->end(), notes->size() < most && std::ranges::count(*notes, message) == 0 ? 1 : 0,
                          message);
            if (say) {
                say(message);
            }
        };
    }
    return notes;
}

Exit run_trace_report(Invocation& call) {
    const TraceInput input(call);
    const FilterOptions choice(call);
    std::string path = "-";
    bool force = false;
    plot::ReportOptions options;
    call.group("Output");
    call.option("-o,--output", "FILE", "Where to write the page (default: standard output)", path);
    call.flag("-f,--force", force, "Replace FILE if it exists");
    call.repeated("--step-name", "GLOB", "The states that are steps (default: ProfilerStep#*)", options.step_names);
    call.parse();
    if (const std::string name = lower_case(path); path != "-" && !name.ends_with(".html") && !name.ends_with(".htm") &&
                                                   status_of(path).type != FileStatus::Type::other) {
        throw Error(Fault::usage, path + ": a report is a page of HTML", "end its name in .html");
    }

    options.notes = keep_notes(call.context());
    const std::vector<Input> inputs = input.list(path);
    OutputFile file = OutputFile::atomic(path, force ? Overwrite::yes : Overwrite::no);
    if (file.is_terminal()) {
        throw Error(Fault::usage, "a report is not written to a terminal",
                    "give -o FILE.html; 'waits' prints the findings");
    }
    const trace::Trace trace = input.open(inputs, TraceInput::Passes::any);
    options.filter = choice.filter_for(trace);
    options.inputs = words_for(input, call.context());
    plot::write_report(trace, options, file);
    file.commit();
    return Exit::done;
}

}  // namespace

const Command trace_report{.name = "trace report",
                           .summary = "Write findings, a timeline and tables as one web page",
                           .examples =
                               "muster trace report run.mtr -o run.html\n"
                               "muster trace report logs/ --since start+1ms --until start+2ms -o part.html",
                           .run = run_trace_report};

}  // namespace muster::cli
