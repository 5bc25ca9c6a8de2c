#include <muster/formats/array/hdf5/filters.hpp>

#include <libdeflate.h>

namespace muster::formats::hdf5 {

extern "C" MUSTER_INTERNAL Inflate muster_inflate;

bool muster_inflate(ByteView raw, ByteSpan to) {
    thread_local const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
        libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    if (!inflater) {
        throw std::bad_alloc();
    }
    return libdeflate_zlib_decompress(inflater.get(), raw.data(), raw.size(), to.data(), to.size(), nullptr) ==
           LIBDEFLATE_SUCCESS;
}

}  // namespace muster::formats::hdf5
