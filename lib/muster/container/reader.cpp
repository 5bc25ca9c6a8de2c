#include <muster/container/reader.hpp>

#include <muster/base/fail.hpp>
#include <muster/container/resync.hpp>
#include <muster/container/scanner.hpp>

namespace muster::container {
namespace {

FrameRef parse_footer(ByteView bytes, std::uint64_t file_id, std::uint64_t file_size) {
    const FrameHeader header = decode_frame_header(bytes);
    const ByteView payload = bytes.subspan(frame_header_size);
    check_payload(header, payload);
    ByteReader reader(payload);
    const FrameRef root{.offset = reader.get<std::uint64_t>(),
                        .sequence = reader.get<std::uint64_t>(),
                        .payload_size = static_cast<std::uint32_t>(reader.get<std::uint64_t>())};
    check_place(header, file_id, root.sequence + 1);
    if (header.type != footer_frame || reader.get<std::uint64_t>() != file_size) {
        malformed("the footer does not fit the file");
    }
    return root;
}

}  // namespace

Reader::Reader(InputPointer file, FileKind kind, FrameType last_known, bool may_mend)
    : file_(std::move(file)), last_known_(last_known) {
    try {
        header_ = read_header(*file_, kind);
    } catch (const Error& error) {
        const bool is_mendable = may_mend && !is_sound_header(file_->head(FileHeader::size));
        const auto first =
            is_mendable ? find_frame(*file_, 0, [](std::uint64_t, const FrameHeader&) { return true; }) : std::nullopt;
        if (!first) {
            throw;
        }
        header_ = {.kind = kind, .file_id = first->second.file_id};
        header_fault_ =
            error.is_loss() ? error : Error(Fault::damaged, name() + ": damaged at byte 0: the file's header is gone");
    }
}

bool Reader::knows(FrameType type) const {
    return type == footer_frame || type == index_page_frame || (type >= first_kind_frame && type <= last_known_);
}

void Reader::read(const FrameRef& ref, FrameType type, Frame& frame) const {
    if (ref.offset > file_->size() || ref.end() > file_->size()) {
        throw_damaged(name(), file_->size(), "the index points past the end of the file");
    }
    frame.ref = ref;
    frame.bytes.resize(frame_header_size + ref.payload_size);
    file_->read(ref.offset, frame.bytes);
    decode(frame, [&] {
        frame.header = decode_frame_header(frame.bytes);
        check_place(frame.header, header_.file_id, ref.sequence);
        check_payload(frame.header, frame.payload());
        if (frame.header.type != type) {
            malformed("frame {} has type {}, where the index expects {}", ref.sequence, frame.header.type, type);
        }
    });
}

FrameRef Reader::read_footer() const {
    const std::uint64_t offset = file_->size() - std::min<std::uint64_t>(file_->size(), footer_size);
    std::string cause = "the footer is missing";
    if (offset >= FileHeader::size) {
        std::array<std::uint8_t, footer_size> bytes{};
        file_->read(offset, bytes);
        try {
            return parse_footer(bytes, header_.file_id, file_->size());
        } catch (const Malformed& error) {
            cause = error.what();
        }
    }
    // Only the frames can tell a cut from damage, and where it is.
    Scanner scanner(*this);
    Frame frame;
    while (scanner.next_header(frame)) {
    }
    throw_damaged(name(), offset, cause);
}

std::uint64_t Reader::verify_all_but(FrameType bulk) const {
    const auto held = file_->hold();
    Scanner scanner(*this);
    if (!file_->is_pipe()) {
        scanner.read_ahead();
    }
    Frame frame;
    std::uint64_t unknown = 0;
    while (scanner.next_header(frame)) {
        if (frame.header.type != bulk) {
            scanner.read_payload(frame);
        }
        unknown += knows(frame.header.type) ? 0 : 1;
    }
    return unknown;
}

}  // namespace muster::container
