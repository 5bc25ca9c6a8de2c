#include <muster/formats/array/hdf5/formats.hpp>

#include <muster/formats/array/hdf5/entry_points.hpp>
#include <muster/formats/array/hdf5/remote_file.hpp>
#include <muster/formats/array/hdf5/sources.hpp>

namespace muster::formats::hdf5 {
namespace {

std::unique_ptr<gridded::Store> create(const Context& context, const gridded::Site& site) {
    return std::unique_ptr<gridded::Store>(
        hdf5_module.find<CreateStore>("muster_create_hdf5_store")(context, site.output));
}

std::unique_ptr<gridded::Store> create_netcdf(const Context& context, const gridded::Site& site) {
    return std::unique_ptr<gridded::Store>(
        hdf5_module.find<CreateStore>("muster_create_netcdf_store")(context, site.output));
}

std::shared_ptr<void> keep_helpers(const Context& context) { return share_readers(context); }

}  // namespace

const ArrayFormat format{
    {.name = "hdf5", .title = "HDF5", .extensions = ".h5 .hdf5", .recognise = recognise, .module = &hdf5_module},
    {.open_set = open,
     .open_rows = open_rows,
     .recognise_past_head = recognise_past_head,
     .keep_helpers = keep_helpers,
     .create_store = create,
     .data_model = array::DataModel::named_arrays,
     .needs_placing = true}};

const ArrayFormat netcdf_format{{.name = "netcdf",
                                 .title = "netCDF, whole or in tiles",
                                 .extensions = ".nc .nc4",
                                 .recognise = recognise_netcdf,
                                 .module = &hdf5_module},
                                {.open_set = open,
                                 .open_rows = open_rows,
                                 .create_store = create_netcdf,
                                 .data_model = array::DataModel::named_arrays,
                                 .has_coordinates = true}};

}  // namespace muster::formats::hdf5
