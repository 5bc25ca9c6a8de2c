#include <muster/formats/array/hdf5/sinks.hpp>

#include <muster/formats/array/hdf5/module/sink.hpp>
#include <muster/formats/array/hdf5/sources.hpp>

namespace muster::formats::hdf5 {
namespace {

std::unique_ptr<array::Sink> create_through(const char* entry, const Context& context, OutputFile& output) {
    return gridded::create_sink(output,
                                std::unique_ptr<gridded::Store>(hdf5_module.find<CreateStore>(entry)(context, output)));
}

}  // namespace

std::unique_ptr<array::Sink> create(const Context& context, OutputFile& output) {
    return create_through("muster_create_hdf5_store", context, output);
}

std::unique_ptr<array::Sink> create_netcdf(const Context& context, OutputFile& output) {
    return create_through("muster_create_netcdf_store", context, output);
}

}  // namespace muster::formats::hdf5
