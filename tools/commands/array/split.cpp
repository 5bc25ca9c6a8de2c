#include <cli/options/array_input.hpp>
#include <cli/options/numbered_outputs.hpp>
#include <commands/array/commands.hpp>

#include <muster/array/copy/copy.hpp>
#include <muster/array/copy/split.hpp>
#include <muster/base/fail.hpp>
#include <muster/formats/multi_file.hpp>
#include <muster/operations/array_merge.hpp>

#include <set>

namespace muster::cli {
namespace {

// Spares each of many outputs a look at each of many inputs.
class Endangered {
public:
    explicit Endangered(std::vector<Input> inputs) : all_(std::move(inputs)) {
        for (const Input& input : all_) {
            inodes_.insert(input.file->identity().inode);
            const std::string& name = input.file->name();
            if (input.file->is_directory() || formats::parts_of(name) != std::vector{name}) {
                multi_file_.push_back(input);
            }
        }
    }

    /// The inputs that writing to `path` might harm.
    [[nodiscard]] const std::vector<Input>& by(const std::string& path) const {
        const FileStatus status = status_of(path);
        return status.type == FileStatus::Type::directory || inodes_.contains(status.identity.inode) ? all_
                                                                                                     : multi_file_;
    }

private:
    std::vector<Input> all_;
    std::vector<Input> multi_file_;
    std::set<std::uint64_t> inodes_;
};

Exit run_array_split(Invocation& call) {
    const ArrayInput input(call, ArrayInput::Values::copied, ArrayInput::Grid::for_output);
    const DataOutput output(call);
    call.parse();

    formats::ArrayInputOptions options = input.open_options("");
    const array::Coords grid = std::exchange(options.placing.grid, {});
    const array::Order order = std::exchange(options.placing.grid_order, {}).value_or(array::Order::c);
    if (grid.empty()) {
        throw Error(Fault::usage, "--grid is missing", "as in --grid 2,4");
    }
    NumberedOutputs parts(output, 'r', formats::Half::array);
    const std::vector<Input> inputs = input.list("");
    const array::Dataset dataset = formats::open_arrays(call.context(), inputs, options);
    const array::Selection selection = array::select(dataset, input.request_for(parts.format()));
    const array::Splitter splitter(dataset, selection, grid, order);
    std::vector<Input> files = operations::files_of_manifest(dataset, options.placing);
    files.insert(files.end(), inputs.begin(), inputs.end());
    const Endangered endangered(std::move(files));
    operations::name_omissions(call.context(), operations::accounts_of(dataset));
    for (std::int64_t rank = 0; rank < splitter.parts(); ++rank) {
        OutputFile& file = parts.open(rank, endangered.by(parts.path_of(rank)));
        array::copy(dataset, splitter.part(rank), *formats::create_array_sink(call.context(), parts.format(), file), {},
                    {.rank = rank, .writers = splitter.parts()});
        file.close();
    }
    parts.commit(call.context());
    return Exit::done;
}

}  // namespace

const Command array_split_command{.name = "array split",
                                  .summary = "Write a file for each block of a process grid",
                                  .examples =
                                      "muster array split restart.nc --grid 2,4 -o 'part.%r.nc'\n"
                                      "muster array split run.mar -v T --step last --grid 8,1 -o 'T.%04r.npy'",
                                  .run = run_array_split};

}  // namespace muster::cli
