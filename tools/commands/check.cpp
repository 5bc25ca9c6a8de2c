#include <commands/commands.hpp>

#include <cli/options/input.hpp>
#include <cli/options/output.hpp>

#include <muster/base/bytes.hpp>
#include <muster/base/fail.hpp>
#include <muster/operations/check.hpp>

namespace muster::cli {
namespace {

using formats::Finding;

std::string_view state_of(const Finding& finding) {
    return Finding::state_names.at(static_cast<std::size_t>(finding.state));
}

void print_json(const std::vector<Finding>& findings, bool is_ok, OutputFile& file) {
    std::string text;
    JsonWriter json(text);
    json.begin_object().key("ok").boolean(is_ok).key("files").begin_array();
    for (const Finding& finding : findings) {
        json.begin_object().key("file").string(finding.name).key("format").string(finding.format);
        json.key("state").string(state_of(finding)).key("problems").begin_array();
        for (const std::string& problem : finding.problems) {
            json.string(problem);
        }
        json.end_array().end_object();
    }
    json.end_array().end_object();
    text += '\n';
    file.write(as_bytes(text));
}

void print_table(const std::vector<Finding>& findings, const TableOptions& options, OutputFile& file) {
    Table table(file, {Column::of_text("file"), {"format"}, {"state"}}, options);
    Rows rows(table);
    for (const Finding& finding : findings) {
        for (const std::size_t column : table.chosen()) {
            rows.text(std::array<std::string_view, 3>{finding.name, finding.format, state_of(finding)}.at(column));
        }
        rows.end_row();
    }
    table.print(rows);
    table.finish();
}

// An input that names no rank counts as one.
std::uint64_t rank_count(const std::vector<Finding>& findings) {
    std::set<std::int64_t> ranks;
    for (const Finding& finding : findings) {
        ranks.insert(finding.ranks.begin(), finding.ranks.end());
    }
    return ranks.size() + std::ranges::count_if(findings, [](const Finding& finding) { return finding.ranks.empty(); });
}

Exit run_check(Invocation& call) {
    const InputOptions input(call);
    bool is_quick = false;
    call.flag("--quick", is_quick, "Only ask whether each file was finished");
    const ReportOutput output(call);
    call.parse();

    const Context& context = call.context();
    const std::vector<Finding> findings = formats::check(context, input.list(output.path()), input.from(),
                                                         is_quick ? formats::Depth::quick : formats::Depth::full);
    const Finding::State worst = std::ranges::max(findings, {}, &Finding::state).state;
    const bool has_its_ranks = input.expected_ranks().value_or(rank_count(findings)) == rank_count(findings);
    OutputFile file = output.open();
    if (output.json()) {
        print_json(findings, worst == Finding::State::ok && has_its_ranks, file);
    } else {
        print_table(findings, output.table_options(), file);
    }
    file.commit();
    for (const Finding& finding : findings) {
        std::ranges::for_each(finding.problems, [&](const std::string& problem) { context.loss(problem); });
    }
    if (!has_its_ranks) {
        context.loss(fmt::format("{} ranks were expected, and the inputs hold {}", input.expected_ranks().value_or(0),
                                 rank_count(findings)));
    }
    return worst == Finding::State::unreadable ? Exit::failed : Exit::done;
}

}  // namespace

const Command check_command{.name = "check",
                            .summary = "Verify that files are finished and sound",
                            .examples =
                                "muster check run.mar run.mtr\n"
                                "muster check --quick --expect 8 logs/",
                            .run = run_check};

}  // namespace muster::cli
