#include <muster/formats/zarr/zarr.hpp>
namespace muster::formats::zarr {
bool recognise(ByteView) { return false; }
bool is_store(const std::string&) { return false; }
array::Sources open(const Context&, std::span<const InputPointer>, const ArrayInputOptions&) {
    throw Error(Fault::usage, "PLACEHOLDER");
}
std::unique_ptr<array::Sink> create(const Context&, OutputFile&) { throw Error(Fault::usage, "PLACEHOLDER"); }
}  // namespace muster::formats::zarr
