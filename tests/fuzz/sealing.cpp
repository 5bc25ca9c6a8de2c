#include "sealing.hpp"

#include <muster/container/checksum.hpp>
#include <muster/container/file_header.hpp>
#include <muster/container/frame.hpp>

#include <zlib.h>

namespace muster::fuzz {
namespace {

using container::checksum;
using container::frame_header_size;

// The offsets are those of muster-container(5). A frame reaches to the next mark, so that bytes may come and go.
void seal_frames(Bytes& file) {
    constexpr std::string_view mark = "\x9EMFR";
    store(&file[24], checksum(ByteView(file).first(24)));
    const std::string_view text = as_text(file);
    container::FrameRef previous;
    std::size_t at = container::FileHeader::size;
    for (std::uint64_t sequence = 0; at + frame_header_size <= file.size(); ++sequence) {
        const std::size_t end = std::min(text.find(mark, at + frame_header_size), file.size());
        const ByteSpan frame = ByteSpan(file).subspan(at, end - at);
        const ByteSpan payload = frame.subspan(frame_header_size);
        if (load<container::FrameType>(&frame[4]) == container::footer_frame &&
            payload.size() == container::footer_payload_size) {
            store(payload.data(),
                  std::array<std::uint64_t, 4>{previous.offset, previous.sequence, previous.payload_size, end});
        }
        previous = {.offset = at, .sequence = sequence, .payload_size = static_cast<std::uint32_t>(payload.size())};
        store(&frame[8], load<std::uint64_t>(&file[16]));
        store(&frame[16], sequence);
        store(&frame[32], checksum(payload));
        store(&frame[40], previous.payload_size);
        store(&frame[44], static_cast<std::uint32_t>(checksum(frame.first(44))));
        at = end;
    }
}

Bytes gzipped(ByteView content) {
    constexpr int small_gzip_window = 16 + 9;
    z_stream stream{};
    deflateInit2(&stream, 1, Z_DEFLATED, small_gzip_window, 1, Z_DEFAULT_STRATEGY);
    Bytes packed(deflateBound(&stream, content.size()));
    stream.next_in = content.data();
    stream.avail_in = static_cast<uInt>(content.size());
    stream.next_out = packed.data();
    stream.avail_out = static_cast<uInt>(packed.size());
    deflate(&stream, Z_FINISH);
    packed.resize(stream.total_out);
    deflateEnd(&stream);
    return packed;
}

}  // namespace

Bytes sealed(std::string_view name, ByteView content) {
    if (name.ends_with(".gz")) {
        return gzipped(content);
    }
    Bytes file(content);
    if (file.size() >= container::FileHeader::size && as_text(file).starts_with("\x89MUSTER")) {
        seal_frames(file);
    }
    return file;
}

}  // namespace muster::fuzz
