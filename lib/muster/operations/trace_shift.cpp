#include <muster/operations/trace_shift.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/io/file_writers.hpp>
#include <muster/formats/trace/capacity.hpp>
#include <muster/operations/removal/audit.hpp>
#include <muster/operations/removal/input_state.hpp>
#include <muster/trace/clocks/shift_frames.hpp>

namespace muster::operations {

void write_shifted(const trace::Trace& trace, std::span<const Input> inputs, const trace::ShiftPlan& plan,
                   const formats::Format& format, OutputFile& output) {
    const bool stays_native = inputs.size() == 1 && is_native(format) && trace.format() == format.name &&
                              !trace.parts().is_read_only() && !trace.context().salvage;
    if (!stays_native || !trace::shift_frames(trace, inputs[0].file, plan, output)) {
        name_omissions(trace.context(), trace.parts().accounts());
        const trace::Trace moved = trace::shifted(trace, plan);
        trace::Definitions definitions = moved.definitions();
        // The record of this shift is nothing that the inputs had.
        if (!formats::capacity_of(format).parts.has(formats::DefinitionPart::corrections)) {
            definitions.corrections = trace.definitions().corrections;
        }
        pump(trace.context(), *moved.read(), *formats::create_trace_sink(trace.context(), format, definitions, output),
             moved.event_count());
    }
}

void shift_in_place(const Context& context, std::span<const Input> inputs, const std::string& from,
                    const trace::ShiftPlan& plan) {
    if (context.salvage) {
        fail(Fault::usage, "--in-place would throw away for good what --salvage leaves out; give -o FILE");
    }
    // What the files are told of each other has been said already.
    Context quiet = context;
    quiet.on_note = nullptr;
    InputState state;
    state.add(inputs);
    refuse_if_written(paths_of_files(state.parts()));
    std::vector<OutputFile> outputs;
    for (const formats::FormatGroup& group : group_by_format(quiet, formats::Half::trace, inputs, from)) {
        for (const InputPointer& file : group.files) {
            if (status_of(file->name()).identity != file->identity()) {
                fail(Fault::usage, "{}: is no file that --in-place could replace", file->name());
            }
            const Input input{.file = file};
            Audit audit(context);
            trace::Trace trace = formats::open_trace(audit.context(), {&input, 1}, {.from = from, .notes_gaps = false});
            // Counts of one table's messages would be wrong for the set.
            if (formats::capacity_of(*group.format).has_optional_numbers) {
                trace.parts().leave_unnumbered();
            }
            if (!group.format->writes || trace.parts().is_read_only()) {
                throw Error(Fault::usage,
                            fmt::format("{}: muster cannot rewrite this kind of {} file in its place", file->name(),
                                        group.format->name),
                            "give -o FILE");
            }
            OutputFile& output = outputs.emplace_back(OutputFile::atomic(file->name(), Overwrite::yes));
            write_shifted(trace, {&input, 1}, plan, *group.format, output);
            output.close();
            if (const std::string objection = audit.objection(); !objection.empty()) {
                throw Error(
                    Fault::limit,
                    fmt::format("{}: is not replaced, since that would lose something ({})", file->name(), objection),
                    "no input was changed; give -o FILE");
            }
        }
    }
    std::vector<OutputFile*> all;
    std::ranges::transform(outputs, std::back_inserter(all), [](OutputFile& output) { return &output; });
    refuse_if_written(paths_of_files(state.parts()));
    state.require_unchanged();
    OutputFile::commit_together(all);
}

}  // namespace muster::operations
