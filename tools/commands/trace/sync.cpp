#include <commands/trace/commands.hpp>

#include <cli/options/output.hpp>
#include <cli/options/trace_input.hpp>

#include <muster/base/fail.hpp>
#include <muster/formats/multi_file.hpp>
#include <muster/operations/removal/audit.hpp>
#include <muster/trace/clocks/sync/sync.hpp>

namespace muster::cli {
namespace {

Exit run_trace_sync(Invocation& call) {
    const TraceInput input(call);
    const DataOutput output(call);
    bool is_dry_run = false;
    bool as_json = false;
    std::string table;
    call.flag("--dry-run", is_dry_run, "Only report");
    call.flag("--json", as_json, "Report as one JSON document");
    call.option("--save-offsets", "TABLE", "Write the offsets as 'shift --offsets' takes them", table);
    call.parse();
    const bool has_stdout = is_dry_run || (output.path() != "-" && output.path() != "/dev/stdout");
    if ((as_json && table == "-") || ((as_json || table == "-") && !has_stdout) ||
        (table == output.path() && !is_dry_run)) {
        throw Error(Fault::usage, "two outputs would go to one place", "give -o FILE, or --dry-run");
    }

    const TextName table_name(table, "");
    const formats::Format& format = output.format(formats::Half::trace);
    const std::vector<Input> inputs = input.list(is_dry_run ? "-" : output.path());
    formats::refuse_harm(inputs, table);
    const trace::Trace trace = input.open(inputs, TraceInput::Passes::any);
    std::optional<OutputFile> file = is_dry_run ? std::nullopt : std::optional(output.open(format));
    std::optional<OutputFile> offsets =
        table.empty() ? std::nullopt : std::optional(OutputFile::atomic(table, output.overwrite()));
    const std::function write = [&](const trace::Trace& repaired) {
        operations::name_omissions(call.context(), trace.parts().accounts());
        formats::write_trace(repaired, format, *file);
    };
    const trace::SyncReport report = trace::synchronise(trace, file ? write : nullptr);
    if (offsets) {
        table_name.apply_to(*offsets, true);
        print_offsets(report, *offsets, {.style = table_name.style.value_or(TableStyle::csv)});
        offsets->close();
    }
    std::vector<OutputFile*> files;
    for (std::optional<OutputFile>* written : {&file, &offsets}) {
        if (*written) {
            files.push_back(&**written);
        }
    }
    OutputFile::commit_together(files);
    if (has_stdout && table != "-") {
        OutputFile text = OutputFile::atomic("-", Overwrite::no);
        as_json ? print_sync_json(report, text) : print_clocks(report, text, {});
        text.commit();
    }
    note_outcome(call.context(), report);
    return report.backward_after == 0 ? Exit::done : Exit::answer_is_no;
}

}  // namespace

const Command trace_sync{.name = "trace sync",
                         .summary = "Repair the clocks, so that nothing is received before it is sent",
                         .examples =
                             "muster trace sync logs/ -o run.mtr\n"
                             "muster trace sync traces.otf2 --dry-run --save-offsets offsets.csv",
                         .run = run_trace_sync};

}  // namespace muster::cli
