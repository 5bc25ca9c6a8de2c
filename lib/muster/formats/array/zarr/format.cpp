#include <muster/formats/array/zarr/codecs.hpp>
#include <muster/formats/array/zarr/values.hpp>
#include <muster/formats/array/zarr/zarr.hpp>

#include <array>

namespace muster::formats::zarr {

namespace {

constexpr std::array folder_markers{metadata_name, zarr2::group, zarr2::array, zarr2::consolidated};

// Chunks are called c/0/3, c.0.3 or 0.3.
bool is_part_name(std::string_view name) {
    const std::string_view stem = without_end_number(name);
    return is_metadata(name, 2) || is_metadata(name, 3) || stem == "c" || (stem.empty() && !name.empty());
}

}  // namespace

const ArrayFormat format{
    {.name = "zarr",
     .title = "Zarr 3, or 2 as input",
     .extensions = ".zarr",
     .recognise = recognise,
     .module = &blosc_module,
     .multi_file = {.folder_markers = folder_markers, .is_part_name = is_part_name},
     .is_own_folder = is_store},
    {.open_set = open, .create_store = create, .data_model = array::DataModel::named_arrays, .has_coordinates = true}};

}  // namespace muster::formats::zarr
