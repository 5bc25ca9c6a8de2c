#include <commands/trace/commands.hpp>

#include <commands/trace/query_options.hpp>

#include <muster/trace/text/findings.hpp>
#include <muster/trace/text/wait_sheets.hpp>

namespace muster::cli {
namespace {

// On a terminal the findings come first, and must not scroll away behind thousands of small causes.
void keep_first_causes(trace::Sheet& sheet, std::uint64_t& left_out) {
    static constexpr std::uint64_t most = 10;
    sheet.for_each_row = [all = std::move(sheet.for_each_row), &left_out](const trace::VisitRow& visit) {
        std::uint64_t count = 0;
        all([&](std::vector<trace::Cell> row) {
            if (++count <= most) {
                const std::string name = trace::brief(text_of(row[1]));
                row[1] = name;
                visit(row);
            }
        });
        left_out = count - std::min(count, most);
    };
}

Exit run_trace_waits(Invocation& call) {
    using trace::WaitGrouping;
    const TraceInput input(call);
    const FilterOptions choice(call);
    const ReportOutput output(call);
    std::optional<WaitGrouping> asked;
    call.option("--by", "cause|rank|name|site|path|wait", "What a row stands for (default: cause)",
                [&](const std::string& text) { asked = trace::parse_wait_grouping(text); });
    call.parse();

    const WaitGrouping grouping = asked.value_or(WaitGrouping::cause);
    const trace::Trace trace = input.open(output.path(), TraceInput::Passes::any);
    OutputFile file = output.open();
    trace::waits::Analysis analysis(trace, choice.filter_for(trace), {.lists_waits = grouping == WaitGrouping::wait});
    call.end_progress();
    const std::vector<std::string> findings = trace::findings_of(analysis);
    const TableOptions options = output.table_options();
    const bool is_for_reading =
        !output.json() &&
        options.style.value_or(file.is_terminal() ? TableStyle::aligned : TableStyle::tsv) == TableStyle::aligned;
    for (const std::string& sentence : findings) {
        if (is_for_reading) {
            file.write(as_bytes(sentence + "\n"));
        } else if (!output.json() || !analysis.lack.empty()) {
            call.context().note(sentence);
        }
    }
    std::uint64_t left_out = 0;
    if (output.json()) {
        trace::print_waits_json(analysis, grouping, file);
    } else if (trace::Sheet sheet = trace::waits_sheet(analysis, grouping); !is_for_reading) {
        trace::print_sheet(sheet, file, options);
    } else if (analysis.lack.empty()) {
        if (!asked) {
            keep_first_causes(sheet, left_out);
        }
        file.write(as_bytes(std::string_view("\n")));
        trace::print_sheet(sheet, file, options);
    }
    if (left_out > 0) {
        file.write(as_bytes("--by cause lists " + std::to_string(left_out) + " more.\n"));
    }
    file.commit();
    return Exit::done;
}

}  // namespace

const Command trace_waits{.name = "trace waits",
                          .summary = "Say why a job was slow: who waited, and what caused it",
                          .examples =
                              "muster trace waits run.mtr\n"
                              "muster trace waits run.mtr --by rank\n"
                              "muster trace waits run.mtr --json | jq .causes",
                          .run = run_trace_waits};

}  // namespace muster::cli
