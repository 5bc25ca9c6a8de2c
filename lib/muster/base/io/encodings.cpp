#include <muster/base/io/encodings.hpp>

#include <muster/base/bytes.hpp>

#include <zlib.h>

namespace muster {

OutputFile::Encoding gzip_encoding() {
    constexpr int level = 3;
    constexpr int with_gzip_header = 16;
    constexpr int memory_level = 8;
    const std::shared_ptr<z_stream> stream(new z_stream{}, [](z_stream* own) {
        deflateEnd(own);
        delete own;
    });
    if (deflateInit2(stream.get(), level, Z_DEFLATED, MAX_WBITS + with_gzip_header, memory_level, Z_DEFAULT_STRATEGY) !=
        Z_OK) {
        throw std::bad_alloc();
    }
    return [stream](ByteView bytes, bool is_end, Bytes& out) {
        constexpr std::size_t room = std::size_t{1} << 16U;
        stream->next_in = bytes.data();
        stream->avail_in = static_cast<uInt>(bytes.size());
        do {
            stream->next_out = out.extend(room);
            stream->avail_out = room;
            deflate(stream.get(), is_end ? Z_FINISH : Z_NO_FLUSH);
            out.resize(out.size() - stream->avail_out);
        } while (stream->avail_out == 0);
    };
}

OutputFile::Encoding json_array_encoding() {
    // A line's end is held back until it is known whether a comma has to come before it.
    return [before_next = std::string_view("[\n"), is_empty = true](ByteView bytes, bool is_end, Bytes& out) mutable {
        for (std::string_view text = as_text(bytes); !text.empty(); is_empty = false) {
            const std::string_view line = text.substr(0, text.find('\n'));
            out.append(as_bytes(before_next));
            out.append(as_bytes(line));
            before_next = line.size() < text.size() ? ",\n" : "";
            text.remove_prefix(std::min(line.size() + 1, text.size()));
        }
        if (is_end) {
            out.append(as_bytes(is_empty ? "[]\n" : "\n]\n"));
        }
    };
}

}  // namespace muster
