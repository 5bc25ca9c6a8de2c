#include <muster/container/file_header.hpp>

#include <muster/base/bytes.hpp>
#include <muster/base/fail.hpp>
#include <muster/container/checksum.hpp>

namespace muster::container {
namespace {

constexpr std::string_view magic = "\x89MUSTER\n";
constexpr std::size_t kind_at = 8;
constexpr std::size_t version_at = 10;
constexpr std::size_t flags_at = 12;
constexpr std::size_t file_id_at = 16;
constexpr std::size_t checksum_at = 24;

// One wrong byte still shows whose file it was, so that the user hears of damage, and a directory's file is not
// passed over as foreign.
bool has_magic(ByteView head) {
    const std::size_t length = std::min(head.size(), magic.size());
    std::size_t wrong = 0;
    for (std::size_t at = 0; at < length; ++at) {
        wrong += static_cast<std::size_t>(head[at] != as_bytes(magic)[at]);
    }
    const bool binary = as_text(head).find('\0') != std::string_view::npos;
    return length > 0 && (wrong == 0 || (wrong == 1 && length == magic.size() && binary));
}

// The version that is written, and the highest that is read.
constexpr std::uint16_t format_version = 2;

const char* describe(FileKind kind) { return kind == FileKind::array ? "an array file" : "a trace"; }

}  // namespace

bool is_sound_header(ByteView head) {
    return head.size() >= FileHeader::size &&
           checksum(head.first(checksum_at)) == load<std::uint64_t>(&head[checksum_at]);
}

Bytes encode(const FileHeader& header) {
    Bytes bytes(as_bytes(magic));
    put(bytes, static_cast<std::uint16_t>(header.kind));
    put(bytes, format_version);
    put(bytes, header.flags);
    put(bytes, header.file_id);
    put(bytes, checksum(bytes));
    return bytes;
}

bool looks_like(FileKind kind, ByteView head) {
    if (!has_magic(head) || head.size() <= kind_at) {
        return has_magic(head);
    }
    // The kind may be the very byte that is damaged.
    Bytes tried(head.first(std::min(head.size(), FileHeader::size)));
    const auto other = static_cast<std::uint8_t>(kind == FileKind::array ? FileKind::trace : FileKind::array);
    tried[kind_at] = other;
    const bool is_other = is_sound_header(tried);
    tried[kind_at] = static_cast<std::uint8_t>(kind);
    return is_sound_header(tried) || (!is_other && head[kind_at] != other);
}

FileHeader read_header(InputFile& file, FileKind kind) {
    return decode_header(file.head(FileHeader::size), file.name(), kind);
}

FileHeader decode_header(ByteView head, const std::string& name, FileKind kind) {
    if (!head.empty() && !has_magic(head)) {
        fail(Fault::wrong_format, "{}: is not a muster file", name);
    }
    if (head.size() < FileHeader::size) {
        throw_truncated(name, head.size(), fmt::format("the header alone needs {} bytes", FileHeader::size));
    }
    if (!is_sound_header(head)) {
        throw_damaged(name, 0, "the file's header fails its checksum");
    }
    if (load<std::uint16_t>(&head[kind_at]) != static_cast<std::uint16_t>(kind)) {
        fail(Fault::wrong_format, "{}: is a muster file, but not {}", name, describe(kind));
    }
    if (const auto version = load<std::uint16_t>(&head[version_at]); version > format_version) {
        throw Error(
            Fault::too_new,
            fmt::format("{}: has format version {}, and this muster reads up to {}", name, version, format_version),
            "install a later release of muster");
    }
    return {
        .kind = kind, .flags = load<std::uint32_t>(&head[flags_at]), .file_id = load<std::uint64_t>(&head[file_id_at])};
}

}  // namespace muster::container
