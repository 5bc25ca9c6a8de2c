#include <muster/formats/array/zarr/codecs.hpp>
#include <muster/formats/array/zarr/zarr.hpp>

#include <array>

namespace muster::formats::zarr {

namespace {

// The last two are Zarr 2's, which is taken to be told that it is not read.
constexpr std::array<std::string_view, 3> folder_markers{"zarr.json", ".zgroup", ".zarray"};

// Chunks are called c/0/3, c.0.3 or 0.3.
bool is_part_name(std::string_view name) {
    const std::string_view stem = without_end_number(name);
    return name == "zarr.json" || stem == "c" || (stem.empty() && !name.empty());
}

}  // namespace

const ArrayFormat format{
    {.name = "zarr",
     .title = "Zarr 3",
     .extensions = ".zarr",
     .recognise = recognise,
     .module = &blosc_module,
     .multi_file = {.folder_markers = folder_markers, .is_part_name = is_part_name},
     .is_own_folder = is_store},
    {.open_set = open, .create = create, .data_model = array::DataModel::named_arrays, .has_coordinates = true}};

}  // namespace muster::formats::zarr
