#include <muster/trace/query/answers.hpp>

#include <muster/base/bytes.hpp>
#include <muster/trace/query/states.hpp>
#include <muster/trace/text/diagnosis_printer.hpp>
#include <muster/trace/text/grouping.hpp>
#include <muster/trace/text/wait_sheets.hpp>

namespace muster::trace {
namespace {

std::string text_printed_by(const std::function<void(OutputFile&)>& print) {
    std::string text;
    OutputFile output = OutputFile::atomic("/dev/null", Overwrite::yes);
    output.encode([&text](ByteView bytes, bool, Bytes&) { text += as_text(bytes); });
    print(output);
    output.commit();
    return text;
}

}  // namespace

void for_each_state(const Trace& trace, const Filter& filter, const std::function<void(const StateRow&)>& visit) {
    Seeker seeker(trace);
    const auto take = [&](const StateRow& row) {
        visit(row);
        return true;
    };
    scan_earlier_states(seeker, filter, take);
    scan_states(seeker, filter, take);
}

std::string statistics_json(const Trace& trace, const Filter& filter, std::string_view by,
                            const std::vector<std::string>& step_names) {
    return text_printed_by([&](OutputFile& output) {
        for (const std::string& note :
             print_statistics_json(trace, filter, {Grouping::parse(by), step_names}, output)) {
            trace.context().note(note);
        }
    });
}

std::string waits_json(const Trace& trace, const Filter& filter, std::string_view by) {
    const WaitGrouping grouping = parse_wait_grouping(by);
    waits::Analysis analysis(trace, filter, {.lists_waits = grouping == WaitGrouping::wait});
    return text_printed_by([&](OutputFile& output) { print_waits_json(analysis, grouping, output); });
}

std::shared_ptr<const bool> accept_unfinished_logs(Context& context) {
    auto is_whole = std::make_shared<bool>(true);
    context.on_loss = [is_whole, may_salvage = std::exchange(context.salvage, true),
                       report = context.on_loss](const std::string& message) {
        if (message.find(": truncated at byte ") != std::string::npos ||
            message.find(": is empty") != std::string::npos) {
            *is_whole = false;
        } else if (!may_salvage) {
            throw Error(Fault::usage, message, "--salvage goes on with what is whole");
        } else if (report) {
            report(message);
        }
    };
    return is_whole;
}

std::string diagnosis_json(const Trace& trace, bool is_whole) {
    return text_printed_by(
        [&](OutputFile& output) { print_diagnosis_json(Diagnosis(trace, is_whole), trace.definitions(), output); });
}

}  // namespace muster::trace
