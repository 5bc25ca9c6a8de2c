#include <commands/trace/commands.hpp>

#include <cli/options/output.hpp>
#include <cli/options/trace_input.hpp>

#include <muster/base/fail.hpp>
#include <muster/operations/trace_shift.hpp>
#include <muster/trace/clocks/offsets_table.hpp>
#include <muster/trace/query/filter.hpp>
#include <muster/trace/time_text.hpp>

namespace muster::cli {
namespace {

struct ShiftOptions {
    std::vector<std::string> offsets;
    std::vector<std::string> drifts;
    std::string table;
    bool zero = false;
};

// Calls `add` with each of the ranks that "[RANKS=]VALUE" names, and what `parse` makes of the value.
template <class Parse, class Add>
void for_each_rank(std::string_view text, const char* option, std::span<const trace::Rank> ranks, const Parse& parse,
                   const Add& add) {
    const std::size_t sign = text.find('=');
    const auto value = parse(text.substr(sign + 1), option);
    const trace::RankSet chosen =
        sign == std::string_view::npos ? trace::RankSet() : trace::parse_ranks(text.substr(0, sign), option, ranks);
    for (const trace::Rank rank : ranks) {
        if (chosen.contains(rank)) {
            add(rank, value);
        }
    }
}

trace::ShiftPlan make_plan(const ShiftOptions& options, const trace::Trace& trace, const std::string& output) {
    const std::vector<trace::Rank> ranks = ranks_of(trace.definitions());
    trace::ShiftPlan plan;
    for (const std::string& text : options.offsets) {
        for_each_rank(text, "--by", ranks, trace::parse_time,
                      [&](trace::Rank rank, trace::Time offset) { add_offset(plan[rank], offset); });
    }
    for (const std::string& text : options.drifts) {
        for_each_rank(text, "--drift", ranks, trace::parse_drift, [&](trace::Rank rank, std::int64_t drift) {
            if (std::exchange(plan[rank].drift, drift) != 0) {
                fail(Fault::usage, "--drift: rank {} is given two", rank);
            }
            plan[rank].drift_origin = trace.summary()->total().first;
        });
    }
    if (!options.table.empty()) {
        const auto file = std::make_shared<InputFile>(options.table);
        refuse_as_output(*file, output);
        trace::read_offsets(trace.context(), file, ranks, plan);
    }
    if (options.zero) {
        trace::move_start_to_zero(plan, ranks, *trace.summary());
    }
    return plan;
}

Exit run_trace_shift(Invocation& call) {
    ShiftOptions options;
    call.group("Offsets, which add up");
    call.repeated("--by", "[RANKS=]TIME", "Add this to all ranks, or to some: 1.5, 3=-250us, 0-3=1ms", options.offsets);
    call.repeated("--drift", "[RANKS=]RATE", "Add so much of the time since the first event: 3=12ppm", options.drifts);
    call.option("--offsets", "TABLE", "Columns rank, offset and perhaps at; or a list of seconds", options.table);
    call.flag("--zero", options.zero, "Then move everything so that the first event is at 0");
    const TraceInput input(call);
    const DataOutput output(call);
    bool in_place = false;
    call.flag("--in-place", in_place, "Replace each input, in its own format");
    call.parse();
    if (options.offsets.empty() && options.drifts.empty() && options.table.empty() && !options.zero) {
        fail(Fault::usage, "give --by, --drift, --offsets or --zero");
    }
    if (in_place && (output.is_given() || input.assigns_ranks())) {
        fail(Fault::usage, "--in-place does not go with -o, --to or --as-rank");
    }

    const formats::Format& format = output.format(formats::Half::trace);
    const std::vector<Input> inputs = input.list(output.path());
    const trace::Trace trace = input.open(inputs, TraceInput::Passes::any);
    const trace::ShiftPlan plan = make_plan(options, trace, output.path());
    if (in_place) {
        operations::shift_in_place(call.context(), inputs, input.options().from(), plan);
        return Exit::done;
    }
    OutputFile file = output.open(format);
    operations::write_shifted(trace, inputs, plan, format, file);
    file.commit();
    return Exit::done;
}

}  // namespace

const Command trace_shift{.name = "trace shift",
                          .summary = "Add offsets to the times of all ranks or of some",
                          .examples =
                              "muster trace shift run.mtr --zero -o from-zero.mtr\n"
                              "muster trace shift run.mtr --by 3=-250us --drift 3=12ppm -o mended.mtr\n"
                              "muster trace shift run.rlog --offsets offsets.txt --in-place",
                          .run = run_trace_shift};

}  // namespace muster::cli
