#include <commands/array/follow.hpp>

namespace muster::cli {

void follow(const Context& context, const ArrayInput& input, const DataOutput& output, array::LiveMerge merge) {
    const formats::ArrayInputOptions options = input.open_options(output.path());
    if (!is_native(output.format(formats::Half::array)) || !options.placing.manifest.empty() ||
        !options.placing.grid.empty()) {
        throw Error(Fault::usage, "--follow reads and writes only native files", "convert its output afterwards");
    }
    for (const std::string& path : expand_lists(context, input.options().arguments(), output.path())) {
        if (path != "-" && status_of(path).type == FileStatus::Type::regular) {
            refuse_as_output(InputFile(path), output.path());
        }
    }
    if (!input.request().times.empty()) {
        throw Error(Fault::usage, "--follow does not go with --time", "--step chooses steps by number");
    }
    merge.join = options.join;
    const auto supply = array::follow_files(context, input.options().arguments(), output.path());
    array::merge_live(context, *supply, merge,
                      output.path() == "-" ? LiveOutput(output.open(output.format(formats::Half::array)))
                                           : LiveOutput(output.path(), output.overwrite()));
}

}  // namespace muster::cli
