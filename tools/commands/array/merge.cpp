// `merge` and `extract` differ only in what they are for.

#include <cli/array_input.hpp>
#include <cli/layout_options.hpp>
#include <commands/array/commands.hpp>

#include <cli/timeout_option.hpp>
#include <cli/verify_options.hpp>
#include <muster/array/copy.hpp>
#include <muster/array/live/live_merge.hpp>
#include <muster/operations/verification.hpp>

namespace muster::cli {
namespace {

void follow(const Context& context, const ArrayInput& input, const DataOutput& output, array::LiveMerge merge) {
    const formats::ArrayInputOptions options = input.open_options(output.path());
    if (output.format(formats::Half::array).name != "mar" || !options.placing.manifest.empty() ||
        !options.placing.grid.empty()) {
        throw Error(Fault::usage, "--follow reads and writes only native files", "convert its output afterwards");
    }
    for (const std::string& path : expand_lists(context, input.options().arguments(), output.path())) {
        if (path != "-" && status_of(path).type == FileStatus::Type::regular) {
            refuse_as_output(InputFile(path), output.path());
        }
    }
    merge.request = input.request();
    merge.join = options.join;
    array::merge_live(context, *array::follow_files(context, input.options().arguments(), output.path()), merge,
                      output.open_live());
}

Exit run(Invocation& call) {
    const ArrayInput input(call);
    const DataOutput output(call);
    const VerifyOptions verify(call);
    const LayoutOptions layout(call);
    bool follows = false;
    array::LiveMerge live;
    call.flag("--follow", follows, "Merge step by step while the job is still writing");
    add_timeout_option(call, live.timeout);
    call.parse();

    const formats::Format& format = output.format(formats::Half::array);
    const bool verifies = verify.is_wanted(format, output);
    if (follows && verifies) {
        throw Error(Fault::usage, "--follow does not go with --verify or --remove-inputs",
                    "'muster array diff' compares afterwards");
    }
    if (follows) {
        live.layout = layout.layout();
        follow(call.context(), input, output, live);
        return Exit::done;
    }
    const formats::ArrayInputOptions options = input.open_options(output.path());
    std::vector<Input> inputs = input.list(output.path());
    const array::Dataset dataset = formats::open_arrays(call.context(), inputs, options);
    const array::Selection selection = array::select(dataset, input.request_for(format));
    OutputFile file = output.open(format);
    array::copy(dataset, selection, *formats::create_array_sink(call.context(), format, file), layout.layout());
    if (verifies) {
        inputs = operations::with_listed_files(std::move(inputs), dataset, options.placing);
        operations::verify_arrays(dataset, selection, format, file);
        operations::require_unchanged(inputs);
    }
    file.commit();
    if (verify.may_remove_inputs()) {
        operations::remove_inputs(inputs);
    }
    return Exit::done;
}

}  // namespace

const Command array_merge_command{
    .name = "array merge",
    .alias = "array convert",
    .summary = "Join per-rank arrays into one file",
    .examples =
        "muster array merge ocean.nc.* -o ocean.nc --remove-inputs\n"
        "muster array merge dump.*.mar -o run.mar\n"
        "muster array merge T.*.npy --grid 4,4,2 -o T.npy\n"
        "muster array merge T.*.bin --name T --dtype f4 --shape 64,64,64 --grid 4,4,4 -o T.mar\n"
        "muster array merge --manifest pieces.csv --dtype f8 --fill nan -o run.mar",
    .run = run};

const Command array_extract_command{.name = "array extract",
                                    .summary = "Write regions of variables",
                                    .examples =
                                        "muster array extract run.mar -v 'T[0:64, ::2]' --step last -o T.npy\n"
                                        "muster array extract dump.*.mar -v 'T[y=10]' -v residual -o row.mar\n"
                                        "muster array extract run.mar -v 'T[0:8, ...]' | muster array cat - -v T",
                                    .run = run};

}  // namespace muster::cli
