#include <muster/formats/trace/chrome/common/gzip.hpp>

#include <muster/base/bytes.hpp>
#include <muster/base/fail.hpp>

#include <zlib.h>

#include <array>
#include <utility>

namespace muster::formats::chrome {
namespace {

constexpr int with_gzip_header = 16;
constexpr std::array<std::uint8_t, 256> some_zeros{};

template <int (*end)(z_streamp)>
std::shared_ptr<z_stream> make_stream() {
    return {new z_stream{}, [](z_stream* stream) {
                end(stream);
                delete stream;
            }};
}

void point(z_stream& stream, ByteView from, ByteSpan into) {
    stream.next_in = from.data();
    stream.avail_in = static_cast<uInt>(from.size());
    stream.next_out = into.data();
    stream.avail_out = static_cast<uInt>(into.size());
}

}  // namespace

bool is_gzip(ByteView head) { return head.size() >= 2 && head[0] == 0x1F && head[1] == 0x8B; }

Inflater::Inflater() : stream_(make_stream<inflateEnd>()) {
    if (inflateInit2(stream_.get(), MAX_WBITS + with_gzip_header) != Z_OK) {
        throw std::bad_alloc();
    }
}

void Inflater::inflate(ByteView& packed, ByteSpan& into) {
    while (!into.empty()) {
        // Tape archivers pad with zeros.
        while (is_between_members_ && !packed.empty() && packed[0] == 0) {
            packed = packed.subspan(1);
        }
        if (is_between_members_ && packed.empty()) {
            return;
        }
        point(*stream_, packed, into);
        const int status = ::inflate(stream_.get(), Z_NO_FLUSH);
        packed = packed.last(stream_->avail_in);
        into = into.last(stream_->avail_out);
        is_between_members_ = status == Z_STREAM_END;
        if (is_between_members_) {
            inflateReset(stream_.get());
        } else if (status == Z_BUF_ERROR) {
            return;
        } else if (status != Z_OK) {
            malformed("the gzip stream does not unpack: {}", stream_->msg != nullptr ? stream_->msg : zError(status));
        }
    }
}

TextReader::TextReader(InputFile& file) : file_(&file) {
    if (is_gzip(file.head(2))) {
        inflater_.emplace();
        buffer_.resize(1U << 16U);
    }
}

// The zeros that a crash leaves at a file's end would unpack to text, so zeros wait until something follows them.
bool TextReader::refill() {
    while (ahead_.empty()) {
        const std::size_t count = file_->read_some(position_, buffer_);
        if (count == 0) {
            return false;
        }
        position_ += count;
        ahead_ = {buffer_.data(), as_text(buffer_).substr(0, count).find_last_not_of('\0') + 1};
        (ahead_.empty() ? zeros_ : later_zeros_) += count - ahead_.size();
    }
    if (zeros_ > 0) {
        packed_ = ByteView(some_zeros).first(std::min<std::uint64_t>(zeros_, some_zeros.size()));
        zeros_ -= packed_.size();
    } else {
        packed_ = std::exchange(ahead_, {});
        zeros_ = std::exchange(later_zeros_, 0);
    }
    return true;
}

// The last zeros of a sound stream are in its trailer, and yield no text.
void TextReader::finish() {
    ByteView rest = ByteView(some_zeros).first(std::min<std::uint64_t>(zeros_, some_zeros.size()));
    std::array<std::uint8_t, 1> text{};
    ByteSpan into = text;
    try {
        inflater_->inflate(rest, into);
        if (inflater_->is_between_members() && !into.empty()) {
            return;
        }
    } catch (const Malformed&) {  // NOLINT(bugprone-empty-catch): reported below.
    }
    constexpr std::uint64_t trailer_size = 8;
    if (zeros_ < trailer_size) {
        throw_truncated(file_->name(), position_, "the gzip stream has no end");
    }
    throw_damaged(file_->name(), position_ - zeros_, "only zeros follow");
}

void TextReader::unpack(ByteSpan& into) {
    do {
        decode_at(file_->name(), position_ - later_zeros_ - ahead_.size() - zeros_ - packed_.size(),
                  [&] { inflater_->inflate(packed_, into); });
        if (into.empty()) {
            return;
        }
    } while (refill());
    finish();
}

std::size_t TextReader::read(ByteSpan into) {
    if (!inflater_) {
        const std::size_t count = file_->read_some(position_, into);
        position_ += count;
        return count;
    }
    ByteSpan rest = into;
    try {
        unpack(rest);
    } catch (const Error& error) {
        if (!error.is_loss()) {
            throw;
        }
        failure_ = error;
    }
    return into.size() - rest.size();
}

TextWriter::TextWriter(OutputFile& output, bool packs) : output_(&output), packs_(packs) {
    constexpr std::array<std::uint8_t, 10> header{0x1F, 0x8B, Z_DEFLATED, 0, 0, 0, 0, 0, 0, 3};
    if (packs) {
        output.write(header);
    }
}

// Each piece ends on a byte and has no last block, so that they can follow one another.
TextWriter::TextBlock TextWriter::prepare(std::string text) const {
    if (!packs_) {
        return {.bytes = std::move(text)};
    }
    constexpr int level = 3;
    constexpr int memory_level = 8;
    constexpr std::size_t room_for_flush = 64;
    const auto stream = make_stream<deflateEnd>();
    if (deflateInit2(stream.get(), level, Z_DEFLATED, -MAX_WBITS, memory_level, Z_DEFAULT_STRATEGY) != Z_OK) {
        throw std::bad_alloc();
    }
    Bytes packed(deflateBound(stream.get(), text.size()) + room_for_flush);
    point(*stream, as_bytes(text), packed);
    if (deflate(stream.get(), Z_SYNC_FLUSH) != Z_OK || stream->avail_out == 0) {
        fail(Fault::io, "{}: cannot compress", output_->name());
    }
    packed.resize(stream->total_out);
    return {.bytes = std::string(as_text(packed)),
            .text_size = text.size(),
            .checksum = crc32_z(0, as_bytes(text).data(), text.size())};
}

void TextWriter::write(const TextBlock& piece) {
    output_->write(as_bytes(piece.bytes));
    if (packs_) {
        checksum_ = crc32_combine(checksum_, piece.checksum, static_cast<z_off_t>(piece.text_size));
        text_size_ += piece.text_size;
    }
}

void TextWriter::finish() {
    if (packs_) {
        constexpr std::uint16_t empty_last_block = 3;
        Bytes trailer;
        put(trailer, empty_last_block);
        put(trailer, static_cast<std::uint32_t>(checksum_));
        put(trailer, static_cast<std::uint32_t>(text_size_));
        output_->write(trailer);
    }
}

}  // namespace muster::formats::chrome
