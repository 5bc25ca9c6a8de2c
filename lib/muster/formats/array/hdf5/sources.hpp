#pragma once

#include <muster/formats/array/format.hpp>
#include <muster/formats/array/gridded/inventory.hpp>
#include <muster/formats/array/placing/piece.hpp>

namespace muster::formats::hdf5 {

constexpr Module hdf5_module{.file = "hdf5.so", .package = "libnetcdf-dev, libhdf5-dev and libdeflate-dev"};

/// The classic formats. A netCDF-4 file is recognised as HDF5.
[[nodiscard]] bool recognise_netcdf(ByteView head);
[[nodiscard]] bool recognise(ByteView head);
/// A user block may be of any size.
[[nodiscard]] bool recognise_past_head(InputFile& file);
/// Opens files of both formats together, since the tiles of one set may be classic or netCDF-4.
OpenArraySet open;
OpenManifestRows open_rows;

/// read-hdf5's "muster_hdf5_survey". It fills in an inventory that has only its file. The flags are those of
/// `protocol::SurveyOptions`.
using SurveyFunction = void(Inventory& inventory, bool as_hdf5, bool is_lazy);

}  // namespace muster::formats::hdf5
