#include <commands/commands.hpp>

#include <cli/options/input.hpp>
#include <cli/options/output.hpp>

#include <muster/array/copy/copy.hpp>
#include <muster/base/fail.hpp>
#include <muster/formats/array_files.hpp>
#include <muster/formats/trace_files.hpp>
#include <muster/operations/array_merge.hpp>
#include <muster/trace/merge/recovery.hpp>

namespace muster::cli {
namespace {

void recover_trace(Invocation& call, const trace::Trace& trace, const formats::Format& format, OutputFile& file) {
    const Context& context = call.context();
    operations::name_omissions(context, trace.parts().accounts());
    std::size_t closed = 0;
    const trace::StreamPointer events = call.lost_input() ? trace::with_states_closed(trace, closed) : trace.read();
    trace::pump(context, *events, *formats::create_trace_sink(context, format, trace.definitions(), file),
                trace.event_count());
    if (closed > 0) {
        context.note(fmt::format("closed {} states that were left open", closed));
    }
}

Exit run_recover(Invocation& call) {
    const InputOptions input(call);
    bool is_partial = false;
    call.flag("--partial", is_partial, "Also keep the sound tiles of steps that are not whole");
    const DataOutput output(call);
    call.parse();

    Context& context = call.context();
    context.salvage = true;
    const std::vector<Input> inputs = input.list(output.path());
    if (inputs.size() != 1) {
        throw Error(Fault::usage, "one file is recovered at a time", "'merge --salvage' takes many");
    }
    InputFile& damaged = *inputs[0].file;
    const formats::Format* found =
        input.from().empty() ? formats::recognise(damaged) : &formats::input_format(input.from());
    if (found == nullptr) {
        throw Error(
            Fault::wrong_format,
            damaged.name() + (damaged.head(1).empty() ? ": is empty" : ": is in no format that muster recognises"),
            "if only its start is lost, give --from mar or --from mtr");
    }
    const formats::Format& format = output.format(found->half);
    OutputFile file = output.open(format);
    if (found->half == formats::Half::trace) {
        recover_trace(
            call,
            formats::open_trace(context, inputs, {.from = input.from(), .expected_ranks = input.expected_ranks()}),
            format, file);
    } else {
        const formats::ArrayInputOptions options{
            .from = input.from(), .join = {.partial = is_partial, .expected_ranks = input.expected_ranks()}};
        const array::Dataset dataset = formats::open_arrays(context, inputs, options);
        operations::name_omissions(context, operations::accounts_of(dataset));
        formats::write_as_is(dataset, format, file);
    }
    file.commit();
    return Exit::done;
}

}  // namespace

const Command recover_command{.name = "recover",
                              .summary = "Save everything that is whole in a cut or damaged file",
                              .examples =
                                  "muster recover log.7.mtr -o saved.7.mtr\n"
                                  "muster recover dump.7.mar --partial -o saved.7.mar",
                              .run = run_recover};

}  // namespace muster::cli
