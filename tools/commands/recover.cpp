#include <commands/commands.hpp>

#include <cli/output_options.hpp>

#include <muster/array/copy.hpp>
#include <muster/base/fail.hpp>
#include <muster/formats/array_formats.hpp>
#include <muster/formats/bundles.hpp>
#include <muster/formats/trace_formats.hpp>

namespace muster::cli {
namespace {

Exit run(Invocation& call) {
    std::vector<std::string> arguments;
    call.operands("IN", "a cut or damaged file, or - for standard input", arguments);
    const DataOutput output(call);
    call.parse();

    Context& context = call.context();
    context.salvage = true;
    const std::vector<Input> inputs = formats::find_inputs(context, arguments, output.path());
    if (inputs.size() != 1) {
        throw Error(Fault::usage, "one file is recovered at a time", "'merge --salvage' takes many");
    }
    const formats::Format* found = formats::recognise(*inputs[0].file);
    if (found == nullptr) {
        fail(Fault::wrong_format, "{}: is in no format that muster recognises", inputs[0].file->name());
    }
    const formats::Format& format = output.format(found->half);
    OutputFile file = output.open(format);
    if (found->half == formats::Half::trace) {
        formats::write_trace(formats::open_trace(context, inputs), format, file);
    } else {
        array::copy_as_is(formats::open_arrays(context, inputs), *formats::create_array_sink(context, format, file));
    }
    file.commit();
    return Exit::done;
}

}  // namespace

const Command recover_command{.name = "recover",
                              .summary = "Save what lies before the first damage in a file",
                              .examples =
                                  "muster recover log.7.mtr -o saved.7.mtr\n"
                                  "muster recover dump.7.mar -o saved.7.mar",
                              .run = run};

}  // namespace muster::cli
