#include <muster/formats/array/zarr/entry_points.hpp>

#include <blosc.h>

namespace muster::formats::zarr {

void muster_blosc_encode(ByteView elements, std::size_t element_size, int level, Bytes& frame) {
    // Blosc's own choice at low levels is a few KiB, which compress worse and no faster.
    constexpr std::size_t block_size = std::size_t{1} << 20U;
    frame.resize(elements.size() + BLOSC_MAX_OVERHEAD);
    const int size = blosc_compress_ctx(level, BLOSC_SHUFFLE, element_size, elements.size(), elements.data(),
                                        frame.data(), frame.size(), BLOSC_ZSTD_COMPNAME, block_size, 1);
    if (size <= 0) {
        throw Error(Fault::limit, "Blosc cannot compress a chunk of " + std::to_string(elements.size()) + " bytes");
    }
    frame.resize(size);
}

bool muster_blosc_decode(ByteView frame, std::size_t most, Bytes& elements) {
    std::size_t size = 0;
    if (blosc_cbuffer_validate(frame.data(), frame.size(), &size) < 0 || size > most) {
        return false;
    }
    elements.resize(size);
    return size == 0 || std::cmp_equal(blosc_decompress_ctx(frame.data(), elements.data(), size, 1), size);
}

}  // namespace muster::formats::zarr
