#include <muster/formats/array/zarr/codecs.hpp>

#include <muster/array/codec/shuffle.hpp>
#include <muster/array/codec/vector_code.hpp>
#include <muster/array/model.hpp>
#include <muster/base/fail.hpp>
#include <muster/formats/array/zarr/entry_points.hpp>

#include <utf8proc.h>
#include <zlib.h>
#include <zstd.h>

#include <array>
#include <ranges>

namespace muster::formats::zarr {
namespace {

constexpr std::size_t spare_room = 2 * crc32c_size;

std::uint32_t crc32c_by_bytes(std::uint32_t crc, ByteView bytes) {
    static constexpr auto table = [] {
        constexpr std::uint32_t polynomial = 0x82F63B78;
        std::array<std::uint32_t, 256> remainders{};
        for (std::uint32_t byte = 0; byte < remainders.size(); ++byte) {
            std::uint32_t& remainder = remainders[byte] = byte;
            for (int bit = 0; bit < 8; ++bit) {
                remainder = (remainder >> 1U) ^ ((remainder & 1U) * polynomial);
            }
        }
        return remainders;
    }();
    for (const std::uint8_t byte : bytes) {
        crc = table[(crc ^ byte) & 0xFFU] ^ (crc >> 8U);
    }
    return crc;
}

#if defined(__x86_64__)
// Every processor with AVX2 has an instruction for it.
MUSTER_AVX2 std::uint32_t crc32c_by_words(std::uint32_t crc, ByteView bytes) {
    std::uint64_t wide = crc;
    for (; bytes.size() >= sizeof wide; bytes = bytes.subspan(sizeof wide)) {
        wide = __builtin_ia32_crc32di(wide, load<std::uint64_t>(bytes.data()));
    }
    return crc32c_by_bytes(static_cast<std::uint32_t>(wide), bytes);
}
#else
constexpr auto crc32c_by_words = crc32c_by_bytes;
#endif

// Valid until the thread's next call.
ByteView compress(ByteView bytes, int level) {
    thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
    thread_local Bytes room;
    if (!context) {
        throw std::bad_alloc();
    }
    room.resize(ZSTD_compressBound(bytes.size()));
    const std::size_t size =
        ZSTD_compressCCtx(context.get(), room.data(), room.size(), bytes.data(), bytes.size(), level);
    if (ZSTD_isError(size) != 0) {
        fail(Fault::io, "cannot compress: {}", ZSTD_getErrorName(size));
    }
    return ByteView(room).first(size);
}

std::size_t decompress(ByteView frame, ByteSpan into) {
    const std::size_t size = ZSTD_decompress(into.data(), into.size(), frame.data(), frame.size());
    if (ZSTD_isError(size) != 0) {
        malformed("zstd: {}", ZSTD_getErrorName(size));
    }
    return size;
}

Bytes decode_blosc(ByteView frame, std::size_t most) {
    static auto* const decode = blosc_module.find<BloscDecode>("muster_blosc_decode");
    Bytes bytes;
    if (!decode(frame, most, bytes)) {
        malformed("a Blosc frame is not sound, or does not fit the chunk");
    }
    return bytes;
}

Bytes decode_deflate(ByteView member, bool is_gzip, std::size_t most) {
    // Deflate never gives more than 1,032 bytes for one. zlib counts in 32 bits, which any chunk that is read fits.
    Bytes bytes(std::min({most, member.size() * 1032, std::size_t{UINT32_MAX}}));
    constexpr int gzip_window = 16 + MAX_WBITS;
    z_stream stream{.next_in = member.data(),
                    .avail_in = static_cast<uInt>(member.size()),
                    .next_out = bytes.data(),
                    .avail_out = static_cast<uInt>(bytes.size())};
    if (inflateInit2(&stream, is_gzip ? gzip_window : MAX_WBITS) != Z_OK) {
        throw std::bad_alloc();
    }
    const bool is_sound = inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.total_in == member.size();
    bytes.resize(stream.total_out);
    inflateEnd(&stream);
    if (!is_sound) {
        malformed("a {} stream is not sound, or does not fit the chunk", is_gzip ? "gzip" : "zlib");
    }
    return bytes;
}

Bytes decode_zstd(ByteView frames, std::size_t most) {
    // No zstd block takes under 4 bytes or gives over 128 KiB.
    Bytes bytes(std::min(most, frames.size() * (ZSTD_BLOCKSIZE_MAX / 4)));
    bytes.resize(decompress(frames, bytes));
    return bytes;
}

std::uint32_t checksum_of(Codec::Kind kind, ByteView bytes) {
    if (kind == Codec::Kind::crc32c) {
        return crc32c(bytes);
    }
    return static_cast<std::uint32_t>(kind == Codec::Kind::crc32 ? crc32_z(0, bytes.data(), bytes.size())
                                                                 : adler32_z(1, bytes.data(), bytes.size()));
}

Bytes without_checksum(const Codec& codec, Bytes bytes) {
    const std::size_t size = bytes.size() - crc32c_size;
    const std::size_t start = codec.is_checksum_first ? crc32c_size : 0;
    if (bytes.size() < crc32c_size || load<std::uint32_t>(&bytes[start == 0 ? size : 0]) !=
                                          checksum_of(codec.kind, ByteView(bytes).subspan(start, size))) {
        malformed("a checksum does not match");
    }
    if (start > 0) {
        std::memmove(bytes.data(), bytes.data() + start, size);
    }
    bytes.resize(size);
    return bytes;
}

// The first byte counts the bits that pad the last.
Bytes unpack_bits(ByteView packed, std::size_t most) {
    const std::size_t count = packed.empty() ? SIZE_MAX : 8 * (packed.size() - 1) - packed.front();
    if (count > most) {
        malformed("packed bits do not fit the chunk");
    }
    Bytes flags(count);
    for (std::size_t i = 0; i < count; ++i) {
        flags[i] = (packed[1 + i / 8] >> (7 - i % 8)) & 1U;
    }
    return flags;
}

Bytes decode_one(const Codec& codec, Bytes bytes, std::size_t most) {
    using enum Codec::Kind;
    switch (codec.kind) {
        case zstd:
            return decode_zstd(bytes, most);
        case gzip:
        case zlib:
            return decode_deflate(bytes, codec.kind == gzip, most);
        case blosc:
            return decode_blosc(bytes, most);
        case shuffle: {
            Bytes elements(bytes.size());
            array::unshuffle(bytes, codec.element_size, elements);
            return elements;
        }
        case packbits:
            return unpack_bits(bytes, most);
        case numbers:
            return undo(codec.numbers, std::move(bytes), most);
        default:
            return without_checksum(codec, std::move(bytes));
    }
}

}  // namespace

Bytes encode_plainly(ByteView bytes) {
    Bytes copy;
    copy.reserve(bytes.size() + spare_room);
    copy.append(bytes);
    return copy;
}

Bytes encode_zstd(ByteView bytes, int level) { return encode_plainly(compress(bytes, level)); }

// Blosc's level N is zstd's 2N - 1, but its 9 is zstd's slowest.
int blosc_level(int zstd_level) { return std::min(zstd_level / 2 + 1, 8); }

Bytes encode_blosc(ByteView elements, std::size_t element_size, int level) {
    static auto* const encode = blosc_module.find<BloscEncode>("muster_blosc_encode");
    thread_local Bytes frame;
    encode(elements, element_size, blosc_level(level), frame);
    return encode_plainly(frame);
}

std::uint32_t crc32c(ByteView bytes) {
    return ~array::run_as<crc32c_by_bytes, crc32c_by_words>(array::best_vector_code(), UINT32_MAX, bytes);
}

void append_crc32c(Bytes& bytes) { put(bytes, crc32c(bytes)); }

Bytes encode_strings(ByteView elements, std::size_t element_size) {
    Bytes bytes;
    put(bytes, static_cast<std::uint32_t>(elements.size() / element_size));
    for (std::size_t at = 0; at < elements.size(); at += element_size) {
        const std::string_view text = array::text_of(elements.subspan(at, element_size));
        put(bytes, static_cast<std::uint32_t>(text.size()));
        bytes.append(as_bytes(text));
    }
    return bytes;
}

Bytes decode(std::span<const Codec> codecs, Bytes bytes, std::size_t most) {
    for (const Codec& codec : std::views::reverse(codecs)) {
        bytes = decode_one(codec, std::move(bytes), most);
    }
    return bytes;
}

std::optional<Bytes> strings_of_utf32(ByteView texts, std::size_t text_size, bool is_big_endian) {
    Bytes bytes;
    put(bytes, static_cast<std::uint32_t>(texts.size() / text_size));
    Bytes text;
    for (; texts.size() >= text_size; texts = texts.subspan(text_size)) {
        text.clear();
        for (std::size_t at = 0; at < text_size; at += sizeof(std::int32_t)) {
            const auto stored = load<std::int32_t>(&texts[at]);
            const std::int32_t code = is_big_endian ? byte_swapped(stored) : stored;
            if (!utf8proc_codepoint_valid(code)) {
                return std::nullopt;
            }
            std::array<std::uint8_t, 4> character{};
            text.append(ByteView(character).first(utf8proc_encode_char(code, character.data())));
        }
        const std::string_view unpadded = array::text_of(text);
        put(bytes, static_cast<std::uint32_t>(unpadded.size()));
        bytes.append(as_bytes(unpadded));
    }
    return bytes;
}

std::vector<ByteView> decode_strings(ByteView bytes, std::int64_t count) {
    ByteReader reader(bytes);
    if (reader.get<std::uint32_t>() != count) {
        malformed("a chunk does not hold {} strings", count);
    }
    std::vector<ByteView> strings;
    while (std::ssize(strings) < count) {
        strings.push_back(reader.bytes(reader.get<std::uint32_t>()));
    }
    reader.expect_end();
    return strings;
}

}  // namespace muster::formats::zarr
