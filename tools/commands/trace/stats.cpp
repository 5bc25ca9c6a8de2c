#include <commands/trace/commands.hpp>

#include <commands/trace/query_options.hpp>

#include <muster/base/fail.hpp>
#include <muster/formats/multi_file.hpp>
#include <muster/trace/text/comparison.hpp>
#include <muster/trace/text/grouping.hpp>

namespace muster::cli {
namespace {

Exit run_trace_stats(Invocation& call) {
    using trace::Grouping;
    const TraceInput input(call);
    std::vector<std::string> old_arguments;
    call.later_operands("--against", "The inputs after this word are an old run, to compare with", old_arguments);
    const FilterOptions choice(call);
    const ReportOutput output(call);
    Grouping grouping;
    bool has_keys = false;
    call.option("--by", "name|rank|thread|category|site|pair|gpu|step|counter",
                "What a row stands for (default: name); or a list, such as rank,name", [&](const std::string& text) {
                    grouping.keys = Grouping::parse(text);
                    has_keys = true;
                });
    call.repeated("--step-name", "GLOB", "The states that are steps (default: ProfilerStep#*)", grouping.step_names);
    call.parse();
    if (!grouping.step_names.empty() && !grouping.has(Grouping::Key::step)) {
        has_keys ? fail(Fault::usage, "--step-name goes with --by step") : void(grouping.keys = {Grouping::Key::step});
    }

    const trace::Trace trace = input.open(output.path(), TraceInput::Passes::any);
    std::optional<trace::Trace> old;
    if (!old_arguments.empty()) {
        const std::vector<Input> inputs = list_inputs(call.context(), old_arguments, output.path());
        formats::refuse_harm(inputs, output.path());
        old = formats::open_trace(call.context(), inputs, {.from = input.options().from()});
    }
    OutputFile file = output.open();
    const trace::Filter filter = choice.filter_for(trace);
    std::vector<std::string> notes;
    if (output.json() && !old) {
        notes = trace::print_statistics_json(trace, filter, grouping, file);
    } else {
        trace::Sheet sheet = trace::statistics_sheet(trace, filter, grouping);
        if (old) {
            sheet = trace::compared(call.context(), sheet,
                                    trace::statistics_sheet(*old, choice.filter_for(*old), grouping));
        }
        if (output.json()) {
            trace::Document document(file);
            document.add(sheet);
            document.finish();
        } else {
            trace::print_sheet(sheet, file, output.table_options());
        }
        notes = sheet.notes;
    }
    file.commit();
    std::ranges::for_each(notes, [&](const std::string& note) { call.context().note(note); });
    return Exit::done;
}

}  // namespace

const Command trace_stats{.name = "trace stats",
                          .summary = "Sum up time, messages, GPU work, steps and counters",
                          .examples =
                              "muster trace stats run.mtr | head\n"
                              "muster trace stats run.mtr --by rank,name --name 'MPI_*'\n"
                              "muster trace stats run.mtr --by pair --since end-1s\n"
                              "muster trace stats run.mtr --by site | head\n"
                              "muster trace stats logs/ --against run.mtr | head",
                          .run = run_trace_stats};

}  // namespace muster::cli
