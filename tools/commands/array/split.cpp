#include <cli/options/array_input.hpp>
#include <cli/options/geometry.hpp>
#include <cli/options/numbered_outputs.hpp>
#include <cli/options/rounding.hpp>
#include <commands/array/commands.hpp>

#include <muster/array/copy/copy.hpp>
#include <muster/array/copy/split.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/array/netcdf/labels.hpp>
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

using formats::netcdf::Decomposition;
using formats::netcdf::Model;

class ModelOptions {
public:
    explicit ModelOptions(Invocation& call) {
        call.group("Tiles for a model");
        call.option("--as", "fms|nemo|roms", "Cut and label the parts as this model reads them; --grid is Y,X",
                    [this](const std::string& text) {
                        model_ = static_cast<Model>(parse_choice(text, "--as", {"fms", "nemo", "roms"}));
                    });
        call.option("--north-fold", "ROWS", "With --as nemo: the fewest rows of the tiles at a north fold",
                    [this](const std::string& text) { north_fold_ = parse_integer(text, "--north-fold", 1, 1000); });
    }

    /// Nothing without --as.
    [[nodiscard]] std::optional<Decomposition> decomposition(const array::Coords& grid, array::Order order,
                                                             const formats::Format& format) const {
        if (north_fold_ > 0 && model_ != Model::nemo) {
            fail(Fault::usage, "--north-fold needs --as nemo");
        }
        if (!model_) {
            return std::nullopt;
        }
        if (grid.size() != 2 || order != array::Order::c) {
            fail(Fault::usage, "--as needs --grid Y,X, and numbers the tiles as the model does, without --grid-order");
        }
        if (!formats::netcdf::suits_models(format)) {
            throw Error(Fault::usage, "--as writes netCDF", "name the outputs .nc, or give --to netcdf");
        }
        return Decomposition{.model = *model_, .grid = grid, .north_fold = north_fold_};
    }

private:
    std::optional<Model> model_;
    std::int64_t north_fold_ = 0;
};

Exit run_array_split(Invocation& call) {
    const ArrayInput input(call, ArrayInput::Values::copied, ArrayInput::Grid::for_output);
    ModelOptions model(call);
    const DataOutput output(call);
    const GeometryOptions geometry(call);
    const RoundingOptions rounding(call);
    call.parse();

    formats::ArrayInputOptions options = input.open_options("");
    const array::Coords grid = std::exchange(options.placing.grid, {});
    const array::Order order = std::exchange(options.placing.grid_order, {}).value_or(array::Order::c);
    if (grid.empty()) {
        throw Error(Fault::usage, "--grid is missing", "as in --grid 2,4");
    }
    NumberedOutputs parts(output, 'r', formats::Half::array);
    const std::optional<Decomposition> decomposition = model.decomposition(grid, order, parts.format());
    const array::Layout layout = geometry.added_to({}, parts.format());
    options.wants_steps |= formats::as_array_format(parts.format()).has_geometry;
    const std::vector<Input> inputs = input.list("");
    const array::Dataset dataset = formats::open_arrays(call.context(), inputs, options);
    const array::Selection selection =
        array::select(dataset, rounding.added_to(input.request_for(parts.format()), parts.format()));
    const array::AxisCuts cuts = decomposition ? cut_as(dataset, *decomposition) : array::AxisCuts();
    const array::Splitter splitter(dataset, selection, grid, order, cuts);
    const formats::netcdf::Labels labels(dataset, splitter, parts.format(), decomposition ? &*decomposition : nullptr,
                                         cuts);
    std::vector<Input> files = operations::files_of_manifest(dataset, options.placing);
    files.insert(files.end(), inputs.begin(), inputs.end());
    const Endangered endangered(std::move(files));
    operations::name_omissions(call.context(), operations::accounts_of(dataset));
    for (std::int64_t rank = 0; rank < splitter.parts(); ++rank) {
        OutputFile& file = parts.open(rank, endangered.by(parts.path_of(rank)));
        array::Selection part = splitter.part(rank);
        const std::vector<array::Attribute> attributes = labels.label(rank, part);
        // A model's tiles have its own attributes in the place of muster's marks.
        const array::Identity identity = decomposition ? array::Identity() : array::Identity{rank, splitter.parts()};
        array::copy_shared({.dataset = dataset,
                            .selection = part,
                            .layout = layout,
                            .identity = identity,
                            .own_attributes = &attributes},
                           *formats::create_array_sink(call.context(), parts.format(), file), nullptr);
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
                                      "muster array split restart.nc --grid 2,4 --as fms -o 'restart.nc.%04r'\n"
                                      "muster array split run.mar -v T --step last --grid 8,1 -o 'T.%04r.npy'",
                                  .run = run_array_split};

}  // namespace muster::cli
