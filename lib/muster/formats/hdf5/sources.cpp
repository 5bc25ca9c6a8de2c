#include <muster/formats/hdf5/sources.hpp>
namespace muster::formats::hdf5 {
bool recognise(ByteView) { return false; }
bool recognise_netcdf(ByteView) { return false; }
array::Sources open(const Context&, std::span<const InputPointer>, const ArrayInputOptions&) {
    throw Error(Fault::usage, "PLACEHOLDER");
}
array::Sources open_netcdf(const Context&, std::span<const InputPointer>, const ArrayInputOptions&) {
    throw Error(Fault::usage, "PLACEHOLDER");
}
}  // namespace muster::formats::hdf5
