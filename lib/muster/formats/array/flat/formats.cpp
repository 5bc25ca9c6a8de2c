#include <muster/formats/array/flat/fortran.hpp>
#include <muster/formats/array/flat/npy.hpp>
#include <muster/formats/array/flat/raw.hpp>

namespace muster::formats {

const ArrayFormat npy::format{
    {.name = "npy", .title = "NumPy array", .extensions = ".npy", .recognise = npy::recognise},
    {.pieces = &npy::pieces, .create = npy::create, .data_model = array::DataModel::one_array, .needs_placing = true}};

const ArrayFormat raw::format{{.name = "raw", .title = "bare elements", .extensions = ".raw .bin"},
                              {.pieces = &raw::pieces, .create = raw::create, .needs_placing = true}};

const ArrayFormat fortran::format{{.name = "fortran", .title = "Fortran unformatted sequential"},
                                  {.pieces = &fortran::pieces, .needs_placing = true}};

}  // namespace muster::formats
