#include <muster/container/scanner.hpp>

#include <muster/base/fail.hpp>

namespace muster::container {

bool Scanner::next(Frame& frame) {
    while (next_header(frame)) {
        read_payload(frame);
        if (frame.header.type >= first_kind_frame && reader_->knows(frame.header.type)) {
            return true;
        }
    }
    return false;
}

std::size_t Scanner::read_some(std::uint64_t offset, ByteSpan into) const {
    if (offset < ahead_offset_ || offset + into.size() > ahead_offset_ + ahead_.size() || into.empty()) {
        return reader_->file().read_some(offset, into);
    }
    std::memcpy(into.data(), &ahead_[offset - ahead_offset_], into.size());
    return into.size();
}

bool Scanner::next_header(Frame& frame) {
    if (finished_) {
        return false;
    }
    InputFile& file = reader_->file();
    constexpr std::size_t small_frame = 2048;
    if (reads_ahead_ && small_frames_ > 1 && offset_ + frame_header_size > ahead_offset_ + ahead_.size()) {
        ahead_offset_ = offset_;
        ahead_.resize(std::min<std::size_t>(small_frames_, 32) * small_frame);
        ahead_.resize(file.read_some(offset_, ahead_));
    }
    frame.bytes.resize(frame_header_size);
    const std::size_t count = read_some(offset_, frame.bytes);
    if (count == 0) {
        throw_truncated(file.name(), offset_, "the file ends without its footer, so its writer did not finish");
    }
    if (count < frame_header_size) {
        throw_truncated(
            file.name(), offset_,
            fmt::format("the header of frame {} needs {} bytes, and {} remain", sequence_, frame_header_size, count));
    }
    decode_at(file.name(), offset_, [&] {
        frame.header = decode_frame_header(frame.bytes);
        check_place(frame.header, reader_->header().file_id, sequence_);
    });
    frame.ref = {.offset = offset_, .sequence = sequence_, .payload_size = frame.header.payload_size};
    if (!file.is_pipe() && frame.ref.end() > file.size()) {
        throw_cut(frame.ref, file.size() - offset_ - frame_header_size);
    }
    if (!reader_->knows(frame.header.type) && !frame.header.skippable) {
        throw Error(Fault::too_new,
                    fmt::format("{}: the frame at byte {} has type {}, which this muster does not know", file.name(),
                                offset_, frame.header.type),
                    "install a later release of muster");
    }
    offset_ = frame.ref.end();
    ++sequence_;
    small_frames_ = frame.ref.payload_size <= small_frame ? small_frames_ + 1 : 0;
    if (frame.header.type == footer_frame) {
        check_end(frame);
        finished_ = true;
    }
    return !finished_;
}

void Scanner::read_payload(Frame& frame) const {
    frame.bytes.resize(frame_header_size + frame.ref.payload_size);
    const std::size_t count =
        read_some(frame.ref.offset + frame_header_size, ByteSpan(frame.bytes).subspan(frame_header_size));
    if (count < frame.ref.payload_size) {
        throw_cut(frame.ref, count);
    }
    reader_->decode(frame, [&] { check_payload(frame.header, frame.payload()); });
}

void Scanner::check_end(Frame& footer) const {
    read_payload(footer);
    std::array<std::uint8_t, 1> extra{};
    if (reader_->file().read_some(offset_, extra) > 0) {
        throw Error(Fault::damaged,
                    fmt::format("{}: damaged at byte {}: more bytes follow the footer", reader_->name(), offset_),
                    "files cannot be joined with cat: give them to muster as separate inputs");
    }
}

void Scanner::throw_cut(const FrameRef& ref, std::uint64_t remaining) const {
    throw_truncated(reader_->name(), ref.offset,
                    fmt::format("frame {} needs {} bytes, and {} remain", ref.sequence, ref.payload_size, remaining));
}

}  // namespace muster::container
