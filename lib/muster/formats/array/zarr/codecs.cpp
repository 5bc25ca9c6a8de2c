#include <muster/formats/array/zarr/codecs.hpp>

#include <muster/array/codec/vector_code.hpp>
#include <muster/array/model.hpp>
#include <muster/base/fail.hpp>
#include <muster/formats/array/gridded/shuffle.hpp>

#include <zstd.h>

#include <array>
#include <ranges>

namespace muster::formats::zarr {
namespace {

struct BloscHeader {
    std::uint8_t version = 2;
    std::uint8_t codec_version = 1;
    std::uint8_t flags = 0;
    std::uint8_t element_size = 0;
    std::uint32_t size = 0;
    std::uint32_t block_size = 0;
    std::uint32_t stored_size = 0;
};

constexpr std::size_t spare_room = 2 * crc32c_size;
constexpr unsigned blosc_shuffled = 0x01;
constexpr unsigned blosc_copied = 0x02;
constexpr unsigned blosc_bit_shuffled = 0x04;
constexpr unsigned blosc_unsplit = 0x10;
constexpr unsigned blosc_codec_mask = 0xE0;
constexpr unsigned blosc_zstd = 0x80;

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

// A block is one stream, or one for each byte of an element.
void decode_block(ByteReader reader, std::size_t streams, ByteSpan into) {
    const std::size_t size = into.size() / streams;
    for (std::size_t i = 0; i < streams; ++i) {
        const ByteView stream = reader.bytes(reader.get<std::uint32_t>());
        if (stream.size() == size) {
            std::ranges::copy(stream, into.data() + i * size);
        } else if (decompress(stream, into.subspan(i * size, size)) != size) {
            malformed("a Blosc block is too short");
        }
    }
}

Bytes decode_blosc(ByteView frame, std::size_t most) {
    ByteReader reader(frame);
    const auto header = reader.get<BloscHeader>();
    if (header.version != BloscHeader().version || header.stored_size != frame.size() || header.size > most) {
        malformed("the Blosc header does not fit the chunk");
    }
    if ((header.flags & blosc_copied) != 0) {
        return Bytes(reader.bytes(header.size));
    }
    if ((header.flags & blosc_codec_mask) != blosc_zstd || (header.flags & blosc_bit_shuffled) != 0 ||
        header.block_size == 0 || header.element_size == 0) {
        malformed("the Blosc header does not fit the array's codec");
    }
    constexpr std::size_t most_streams = 16;
    constexpr std::size_t least_stream_size = 128;
    const bool is_split = (header.flags & blosc_unsplit) == 0 && header.element_size <= most_streams &&
                          header.block_size / header.element_size >= least_stream_size;
    if (is_split && header.block_size % header.element_size != 0) {
        malformed("a Blosc block does not hold whole elements");
    }
    Bytes bytes(header.size);
    Bytes planes;
    for (std::size_t at = 0; at < bytes.size(); at += header.block_size) {
        const ByteSpan into = ByteSpan(bytes).subspan(at, std::min<std::size_t>(header.block_size, bytes.size() - at));
        ByteReader block(frame);
        block.bytes(reader.get<std::uint32_t>());
        planes.resize(into.size());
        decode_block(block, is_split && into.size() == header.block_size ? header.element_size : 1, planes);
        gridded::unshuffle(planes, (header.flags & blosc_shuffled) != 0 ? header.element_size : 1, into);
    }
    return bytes;
}

}  // namespace

Bytes encode_plainly(ByteView bytes) {
    Bytes copy;
    copy.reserve(bytes.size() + spare_room);
    copy.append(bytes);
    return copy;
}

Bytes encode_zstd(ByteView bytes, int level) { return encode_plainly(compress(bytes, level)); }

Bytes encode_blosc(ByteView elements, std::size_t element_size, int level) {
    thread_local Bytes storage;
    const ByteView planes = gridded::shuffle(elements, element_size, storage);
    const ByteView compressed = compress(planes, level);
    const ByteView stream = compressed.size() < planes.size() ? compressed : planes;
    constexpr std::uint32_t block_start = sizeof(BloscHeader) + sizeof(std::uint32_t);
    const auto size = static_cast<std::uint32_t>(elements.size());
    Bytes frame;
    frame.reserve(block_start + sizeof size + stream.size() + spare_room);
    put(frame, BloscHeader{.flags = blosc_zstd | blosc_unsplit | blosc_shuffled,
                           .element_size = static_cast<std::uint8_t>(element_size),
                           .size = size,
                           .block_size = size,
                           .stored_size = static_cast<std::uint32_t>(block_start + sizeof size + stream.size())});
    put(frame, block_start);
    put(frame, static_cast<std::uint32_t>(stream.size()));
    frame.append(stream);
    return frame;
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
    for (const Codec codec : std::views::reverse(codecs)) {
        if (codec == Codec::blosc) {
            bytes = decode_blosc(bytes, most);
        } else if (codec == Codec::zstd) {
            // No zstd block takes under 4 bytes or gives over 128 KiB.
            Bytes plain(std::min(most, bytes.size() * (ZSTD_BLOCKSIZE_MAX / 4)));
            plain.resize(decompress(bytes, plain));
            bytes = std::move(plain);
        } else {
            const std::size_t size = bytes.size() - crc32c_size;
            if (bytes.size() < crc32c_size ||
                load<std::uint32_t>(&bytes[size]) != crc32c(ByteView(bytes).first(size))) {
                malformed("a checksum does not match");
            }
            bytes.resize(size);
        }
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
