#include "targets.hpp"

#include <muster/formats/multi_file.hpp>
#include <muster/operations/check.hpp>
#include <muster/operations/trace_shift.hpp>
#include <muster/trace/clocks/offsets_table.hpp>
#include <muster/trace/clocks/sync/sync.hpp>
#include <muster/trace/live/follow.hpp>
#include <muster/trace/merge/recovery.hpp>
#include <muster/trace/query/extract.hpp>
#include <muster/trace/query/search.hpp>
#include <muster/trace/text/diagnosis_printer.hpp>
#include <muster/trace/text/grouping.hpp>
#include <muster/trace/text/listing.hpp>
#include <muster/trace/text/wait_sheets.hpp>

#include <numeric>

namespace muster::fuzz {
namespace {

using trace::Trace;

const formats::Format& format_named(std::string_view name) {
    return formats::output_format(formats::Half::trace, "", name);
}

void check_native(OutputFile& output) {
    must_read_back([&](const Context& strict) {
        const Trace again = formats::open_trace(strict, std::vector<Input>{{.file = output.read_back()}});
        for_each_slice(strict, *again.read(), [](const trace::Slice&) {});
    });
}

void write_natively(const Trace& trace) {
    OutputFile output = scratch_output();
    write_trace(trace, format_named("mtr"), output);
    check_native(output);
}

trace::Time middle_of(const Trace& trace) {
    const trace::Extent all = trace.summary()->total();
    return std::midpoint(all.first, all.last);
}

void search(const Trace& trace, trace::Search::Side side) {
    trace::Seeker seeker(trace);
    const trace::Search query{
        .side = side, .time = middle_of(trace), .count = 3, .each_rank = side == trace::Search::Side::before};
    const auto ignore = [](const auto&) {};
    find_events(seeker, {}, query, ignore);
    find_states(seeker, {}, query, 0, ignore);
    find_messages(seeker, {}, query, ignore);
    std::ignore = states_at(seeker, {}, query.time, trace::Ends::found);
}

void write_stream(const Trace& trace, trace::Stream& events) {
    OutputFile output = scratch_output();
    pump(trace.context(), events,
         *create_trace_sink(trace.context(), format_named("mtr"), trace.definitions(), output));
    check_native(output);
}

void recover(const Trace& trace) {
    std::size_t closed = 0;
    write_stream(trace, *with_states_closed(trace, closed));
}

void extract_window(const Trace& trace) {
    const trace::Time middle = middle_of(trace);
    const trace::Filter filter{
        .window = {.first = middle, .last = std::midpoint(middle, trace.summary()->total().last)}};
    write_stream(trace, *extract(trace, filter));
}

void shift(const Case& input, const Trace& trace, std::span<const Input> inputs) {
    const std::vector<trace::Rank> ranks = ranks_of(trace.definitions());
    trace::ShiftPlan plan;
    if (input.files().contains("offsets")) {
        read_offsets(trace.context(), std::make_shared<InputFile>("offsets"), ranks, plan);
    }
    move_start_to_zero(plan, ranks, *trace.summary());
    OutputFile output = scratch_output();
    operations::write_shifted(trace, inputs, plan, format_named("mtr"), output);
}

void use(const Case& input, const Trace& trace, std::span<const Input> inputs) {
    OutputFile output = scratch_output();
    attempt([&] { print_listing_json(trace, output); });
    std::vector<std::function<void()>> commands{
        [&] { print_listing(trace, output, {}); },
        [&] {
            print_statistics_json(trace, {}, {.keys = {trace::Grouping::Key::site}}, output);
            print_diagnosis_json(trace::Diagnosis(trace, false), trace.definitions(), output);
        },
        [&] {
            trace::waits::Analysis analysis(trace, {});
            print_waits_json(analysis, trace::WaitGrouping::site, output);
        },
        [&] { search(trace, trace::Search::Side::before); },
        [&] { search(trace, trace::Search::Side::after); },
        [&] { extract_window(trace); },
        [&] { std::ignore = formats::check(trace.context(), inputs, "", formats::Depth::full); },
        [&] { recover(trace); },
        [&] { print_sync_json(synchronise(trace, write_natively), output); }};
    for (const char* name : {"clog2", "alog", "rlog", "chrome", "perfetto", "tsv", "jsonl"}) {
        commands.emplace_back([&, name] {
            OutputFile foreign = scratch_output();
            write_trace(trace, format_named(name), foreign);
        });
    }
    for (std::size_t number = 0; number < commands.size(); ++number) {
        if (input.takes(number, commands.size())) {
            attempt(commands[number]);
        }
    }
    if (input.files().contains("offsets") || input.takes(0, commands.size())) {
        attempt([&] { shift(input, trace, inputs); });
    }
    write_natively(trace);
}

}  // namespace

void read_traces(Case& input) {
    with_and_without_salvage([&](const Context& context) {
        const std::vector<Input> inputs = list_inputs(context, input.arguments());
        use(input, formats::open_trace(context, inputs), inputs);
    });
}

void read_native_traces(Case& input) {
    read_traces(input);
    if (input.takes(0, 3)) {
        with_and_without_salvage([&](const Context& context) {
            const std::vector<Input> inputs = list_inputs(context, std::vector{input.pipe()});
            write_natively(formats::open_trace(context, inputs, {.one_pass = true}));
        });
    }
    if (input.takes(1, 3)) {
        with_and_without_salvage([&](const Context& context) {
            const auto paths = input.files().size() > 1 ? input.arguments() : std::vector{input.pipe()};
            trace::live::follow(context, paths, {.hold = {}, .timeout = {}}, scratch_output);
        });
    }
}

}  // namespace muster::fuzz
