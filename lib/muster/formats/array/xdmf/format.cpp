#include <muster/formats/array/xdmf/format.hpp>

#include <muster/base/fail.hpp>
#include <muster/formats/array/hdf5/sources.hpp>
#include <muster/formats/array/xdmf/description.hpp>
#include <muster/formats/array/xdmf/names.hpp>
#include <muster/formats/array/xdmf/store.hpp>

#include <array>

namespace muster::formats::xdmf {
namespace {

// Not "run.h5" for "run.xdmf": that may be an input, or another output.
constexpr std::array siblings{MultiFile::Sibling{.main = ".xdmf", .part = ".xdmf.h5", .goes_by_content = true},
                              MultiFile::Sibling{.main = ".xmf", .part = ".xmf.h5", .goes_by_content = true}};

bool has_its_ending(std::string_view path) {
    return std::ranges::any_of(siblings, [&](const MultiFile::Sibling& one) { return path.ends_with(one.main); });
}

// Other programs' descriptions are not read, and their HDF5 files are inputs by themselves.
bool recognise(ByteView head) { return as_text(head).starts_with(preamble); }

std::string main_file_of(std::string_view path, bool is_folder) {
    if (is_folder || !path.ends_with(values_ending)) {
        return "";
    }
    std::string main(path.substr(0, path.size() - values_ending.size()));
    const bool exists = has_its_ending(main) && status_of(main).type == FileStatus::Type::regular;
    return exists && recognise(InputFile(main).head(preamble.size())) ? main : "";
}

array::Sources open(const Context& context, std::span<const InputPointer> files, const ArrayInputOptions& options) {
    std::vector<InputPointer> values;
    for (const InputPointer& file : files) {
        if (!recognise(file->head(preamble.size()))) {
            throw Error(Fault::wrong_format, file->name() + ": is no XDMF that muster wrote",
                        "give the HDF5 files that it describes");
        }
        const std::string path = file->name() + std::string(values_ending);
        if (!has_its_ending(file->name()) || status_of(path).type != FileStatus::Type::regular) {
            throw Error(Fault::io, file->name() + ": its values are not beside it",
                        "those of NAME.xdmf are in NAME.xdmf.h5");
        }
        values.push_back(std::make_shared<InputFile>(path));
    }
    ArrayInputOptions as_hdf5 = options;
    as_hdf5.from = "hdf5";
    return hdf5::open(context, values, as_hdf5);
}

std::unique_ptr<gridded::Store> create(const Context& context, const gridded::Site& site) {
    if (!has_its_ending(site.name)) {
        fail(Fault::usage, "{}: the name of an XDMF output must end in .xdmf or .xmf", site.name);
    }
    if (!can_refer_to(gridded::leaf_of(site.name))) {
        fail(Fault::usage, "{}: XDMF cannot refer to a file whose name has ':', '|' or a control character", site.name);
    }
    return create_store(context, site);
}

}  // namespace

const ArrayFormat format{{.name = "xdmf",
                          .title = "XDMF with HDF5, for ParaView and VisIt",
                          .extensions = ".xdmf .xmf",
                          .recognise = recognise,
                          .module = &hdf5::hdf5_module,
                          .multi_file = {.siblings = siblings, .main_file_of = main_file_of},
                          .is_own_folder = [](const std::string& /*path*/) { return false; }},
                         {.open_set = open,
                          .create_store = create,
                          .data_model = array::DataModel::named_arrays,
                          .has_coordinates = true,
                          .has_geometry = true}};

}  // namespace muster::formats::xdmf
