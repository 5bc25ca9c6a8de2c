#include <muster/formats/hdf5/sinks.hpp>
namespace muster::formats::hdf5 {
std::unique_ptr<array::Sink> create(const Context&, OutputFile&) { throw Error(Fault::usage, "PLACEHOLDER"); }
std::unique_ptr<array::Sink> create_netcdf(const Context&, OutputFile&) { throw Error(Fault::usage, "PLACEHOLDER"); }
}  // namespace muster::formats::hdf5
