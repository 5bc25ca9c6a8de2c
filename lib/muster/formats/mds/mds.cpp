#include <muster/formats/mds/mds.hpp>
namespace muster::formats::mds {
bool recognise(ByteView) { return false; }
array::Sources open(const Context&, std::span<const InputPointer>, const ArrayInputOptions&) {
    throw Error(Fault::usage, "PLACEHOLDER");
}
}  // namespace muster::formats::mds
