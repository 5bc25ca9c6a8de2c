#include <muster/formats/array/hdf5/module/deflate.hpp>

#include <muster/array/codec/shuffle.hpp>
#include <muster/base/bytes.hpp>

#include <libdeflate.h>

#include <array>
#include <numeric>

namespace muster::formats::hdf5::writer {
namespace {

constexpr std::size_t sample_size = std::size_t{1} << 14U;

libdeflate_compressor* compressor(int level) {
    using Pointer = std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)>;
    thread_local Pointer kept(nullptr, libdeflate_free_compressor);
    thread_local int kept_level = 0;
    if (!kept || kept_level != level) {
        kept.reset(libdeflate_alloc_compressor(level));
        kept_level = level;
    }
    if (!kept) {
        throw std::bad_alloc();
    }
    return kept.get();
}

// Whether deflate would gain next to nothing: the bytes are evenly spread all over, and a stretch does not repeat.
bool is_noise(ByteView plane) {
    if (plane.size() < 4 * sample_size) {
        return false;
    }
    std::array<std::size_t, 256> counts{};
    const std::size_t stride = (plane.size() / sample_size - 1) | 1U;
    const std::size_t samples = plane.size() / stride;
    for (std::size_t i = 0; i < samples; ++i) {
        ++counts[plane[i * stride]];
    }
    const std::size_t equal_pairs = std::inner_product(counts.begin(), counts.end(), counts.begin(), std::size_t{0});
    if (equal_pairs * counts.size() > samples * samples / 10 * 11) {
        return false;
    }
    std::array<std::uint8_t, sample_size / 100 * 99> room;
    return libdeflate_deflate_compress(compressor(1), plane.data(), sample_size, room.data(), room.size()) == 0;
}

// As blocks that are not a stream's last (RFC 1951, 3.2.4).
void put_stored(Bytes& out, ByteView bytes) {
    while (!bytes.empty()) {
        const auto length = static_cast<std::uint16_t>(std::min<std::size_t>(bytes.size(), UINT16_MAX));
        out.push_back(0);
        put(out, length);
        put(out, static_cast<std::uint16_t>(~length));
        out.append(bytes.first(length));
        bytes = bytes.subspan(length);
    }
}

}  // namespace

// The low bytes of measured or simulated floats are noise, on which deflate is slowest. The shuffle puts them first, so
// they can be stored ahead of the compressed blocks in one zlib stream.
Bytes shuffle_and_deflate(ByteView elements, std::size_t element_size, int level) {
    constexpr std::array<std::uint8_t, 2> zlib_header{0x78, 0x01};
    thread_local Bytes storage;
    thread_local Bytes stream;
    const ByteView planes = array::shuffle(elements, element_size, storage);
    const std::size_t plane_size = planes.size() / element_size;
    std::size_t noise = 0;
    while (level == 1 && noise + plane_size < planes.size() && is_noise(planes.subspan(noise, plane_size))) {
        noise += plane_size;
    }
    stream.clear();
    stream.append(zlib_header);
    put_stored(stream, planes.first(noise));
    const ByteView rest = planes.subspan(noise);
    const std::size_t start = stream.size();
    const std::size_t room = libdeflate_deflate_compress_bound(compressor(level), rest.size());
    stream.resize(start +
                  libdeflate_deflate_compress(compressor(level), rest.data(), rest.size(), stream.extend(room), room));
    put(stream, byte_swapped(libdeflate_adler32(1, planes.data(), planes.size())));
    return stream;
}

}  // namespace muster::formats::hdf5::writer
