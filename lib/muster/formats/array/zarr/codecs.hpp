#pragma once

// Zarr's codecs from bytes to bytes. All are safe on any thread; those that decode throw `Malformed` on damage.

#include <muster/base/bytes.hpp>
#include <muster/base/io/module.hpp>
#include <muster/formats/array/zarr/filters.hpp>

#include <optional>
#include <vector>

namespace muster::formats::zarr {

struct Codec {
    enum class Kind : std::uint8_t { zstd, gzip, zlib, blosc, crc32c, crc32, adler32, shuffle, packbits, numbers };
    Kind kind = Kind::zstd;
    bool is_checksum_first = false;
    /// Of a shuffle.
    std::size_t element_size = 1;
    NumberFilter numbers;
};

constexpr Module blosc_module{.file = "blosc.so", .package = "libblosc-dev"};

/// A shard's index has this offset and length for a chunk that it lacks.
constexpr std::uint64_t absent_chunk = UINT64_MAX;
constexpr std::size_t index_entry_size = 16;
constexpr std::size_t crc32c_size = 4;

/// These three leave room for a few more bytes, so that appending a checksum copies nothing.
[[nodiscard]] Bytes encode_plainly(ByteView bytes);
[[nodiscard]] Bytes encode_zstd(ByteView bytes, int level);
/// Shuffled bytes under zstd, in Blosc's frame. `level` is zstd's.
[[nodiscard]] Bytes encode_blosc(ByteView elements, std::size_t element_size, int level);
[[nodiscard]] int blosc_level(int zstd_level);
[[nodiscard]] std::uint32_t crc32c(ByteView bytes);
void append_crc32c(Bytes& bytes);
/// Lays out padded strings as the codec vlen-utf8 does.
[[nodiscard]] Bytes encode_strings(ByteView elements, std::size_t element_size);

/// Undoes `codecs`, from the last to the first. No stage may give more than `most` bytes.
[[nodiscard]] Bytes decode(std::span<const Codec> codecs, Bytes bytes, std::size_t most);
/// Lays out padded UTF-32 texts as vlen-utf8 does. Nothing if one has a code that is no character.
[[nodiscard]] std::optional<Bytes> strings_of_utf32(ByteView texts, std::size_t text_size, bool is_big_endian);
/// They point into `bytes`.
[[nodiscard]] std::vector<ByteView> decode_strings(ByteView bytes, std::int64_t count);

}  // namespace muster::formats::zarr
