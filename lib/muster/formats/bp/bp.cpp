#include <muster/formats/bp/bp.hpp>
namespace muster::formats::bp {
bool recognise(ByteView) { return false; }
array::Sources open(const Context&, std::span<const InputPointer>, const ArrayInputOptions&) {
    throw Error(Fault::usage, "PLACEHOLDER");
}
}  // namespace muster::formats::bp
