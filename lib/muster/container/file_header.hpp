#pragma once

#include <muster/base/io/input_file.hpp>

namespace muster::container {

enum class FileKind : std::uint8_t { array = 'A', trace = 'T' };

struct FileHeader {
    static constexpr std::size_t size = 32;

    FileKind kind = FileKind::array;
    /// Each kind gives these its own meaning.
    std::uint32_t flags = 0;
    std::uint64_t file_id = 0;
};

[[nodiscard]] Bytes encode(const FileHeader& header);

/// Whether `head` starts with a header that passes its checksum.
[[nodiscard]] bool is_sound_header(ByteView head);

/// Whether a file that starts with `head` is of this kind, or was before it was cut or damaged.
[[nodiscard]] bool looks_like(FileKind kind, ByteView head);

/// Throws, each in its own words, if the file is not muster's, of the other kind, too new, cut or damaged.
/// A pipe can still be read from its start afterwards.
[[nodiscard]] FileHeader read_header(InputFile& file, FileKind kind);

/// The same for a file's first bytes.
[[nodiscard]] FileHeader decode_header(ByteView head, const std::string& name, FileKind kind);

}  // namespace muster::container
