#include <muster/container/section.hpp>

#include <muster/base/fail.hpp>
#include <muster/container/frame.hpp>

#define ZSTD_STATIC_LINKING_ONLY  // For the name of one parameter.
#include <zstd.h>
#include <muster/base/threads/per_thread.hpp>

namespace muster::container {
namespace {

// Below this, zstd's own framing eats what it could save.
constexpr std::size_t least_worth_compressing = 48;

struct Compressor {
    std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context{ZSTD_createCCtx(), ZSTD_freeCCtx};
};
struct Decompressor {
    std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

ZSTD_CCtx* compressor() {
    const auto& context = per_thread<Compressor, Compressor>().context;
    if (!context) {
        throw std::bad_alloc();
    }
    return context.get();
}

ZSTD_DCtx* decompressor() {
    const auto& context = per_thread<Decompressor, Decompressor>().context;
    if (!context) {
        throw std::bad_alloc();
    }
    return context.get();
}

// `compress` fills the buffer that it is given, and returns what zstd does.
template <class Compress>
void put_smaller(Bytes& out, ByteView bytes, bool worth_trying, const Compress& compress) {
    put_varint(out, bytes.size());
    if (worth_trying && bytes.size() >= least_worth_compressing) {
        Bytes& compressed = per_thread<Bytes, Compressor>();
        compressed.resize(ZSTD_compressBound(bytes.size()));
        const std::size_t size = compress(compressed);
        if (ZSTD_isError(size) != 0) {
            fail(Fault::io, "cannot compress: {}", ZSTD_getErrorName(size));
        }
        if (size < bytes.size()) {
            bytes = {compressed.data(), size};
        }
    }
    put_blob(out, bytes);
}

}  // namespace

void put_section(Bytes& out, ByteView bytes, int level) {
    put_smaller(out, bytes, level != 0, [&](Bytes& into) {
        return ZSTD_compressCCtx(compressor(), into.data(), into.size(), bytes.data(), bytes.size(), level);
    });
}

void put_entropy_section(Bytes& out, ByteView bytes) {
    // A negative level looks for matches only every so many bytes, and would also skip the Huffman coding.
    constexpr int sparse_search = -200;
    put_smaller(out, bytes, true, [&](Bytes& into) {
        ZSTD_CCtx* context = compressor();
        const bool codes_literals =
            ZSTD_isError(ZSTD_CCtx_setParameter(context, ZSTD_c_literalCompressionMode, ZSTD_ps_enable)) == 0;
        ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, codes_literals ? sparse_search : 1);
        const std::size_t size = ZSTD_compress2(context, into.data(), into.size(), bytes.data(), bytes.size());
        ZSTD_CCtx_reset(context, ZSTD_reset_session_and_parameters);
        return size;
    });
}

Section::Section(ByteReader& reader, std::uint64_t most)
    : size_(reader.varint_up_to(most, "a section's size")), stored_(reader.blob()) {
    // No zstd block takes under 4 bytes or gives over 128 KiB.
    if (stored_.size() > size_ || size_ / (ZSTD_BLOCKSIZE_MAX / 4) > stored_.size()) {
        malformed("a section of {} bytes cannot be stored in {}", size_, stored_.size());
    }
}

void Section::copy_to(ByteSpan into) const {
    if (stored_.size() == size_) {
        std::copy_n(stored_.data(), size_, into.data());
        return;
    }
    const std::size_t size = ZSTD_decompressDCtx(decompressor(), into.data(), size_, stored_.data(), stored_.size());
    if (ZSTD_isError(size) != 0) {
        malformed("a section does not decompress: {}", ZSTD_getErrorName(size));
    }
    if (size != size_) {
        malformed("a section gives {} bytes, not the {} that it states", size, size_);
    }
}

ByteView Section::view(Bytes& storage) const {
    if (stored_.size() == size_) {
        return stored_;
    }
    storage.resize(size_);
    copy_to(storage);
    return storage;
}

Bytes pack(ByteView bytes, int level) {
    if (bytes.size() > max_payload_size) {
        fail(Fault::limit, "a record of {} bytes is past the limit of {}", bytes.size(), max_payload_size);
    }
    Bytes payload;
    put_section(payload, bytes, level);
    return payload;
}

Bytes unpack(ByteView payload) {
    ByteReader reader(payload);
    const Section section(reader, max_payload_size);
    reader.expect_end();
    Bytes bytes(section.size());
    section.copy_to(bytes);
    return bytes;
}

}  // namespace muster::container
