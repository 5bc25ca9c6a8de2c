#include <muster/container/follower.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/io/write_lock.hpp>

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>

namespace muster::container {
namespace {

bool has_footer(const Descriptor& file) {
    FrameHeaderBytes bytes{};
    const std::uint64_t size = file.status().size;
    try {
        return size >= footer_size && file.read_at(size - footer_size, bytes) == bytes.size() &&
               decode_frame_header(bytes).type == footer_frame;
    } catch (const Malformed&) {
        return false;
    }
}

}  // namespace

Follower::Follower(const std::string& path, FileKind kind, FrameType last_known)
    : name_(path == "-" ? "standard input" : path), kind_(kind), last_known_(last_known) {
    if (path == "-") {
        pipe_number_ = ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
        pipe_ = Descriptor(pipe_number_, name_);
    }
}

bool Follower::writer_lives() const {
    if (has_ended_ || !is_pipe()) {
        return !has_ended_ && has_write_lock(name_);
    }
    // A FIFO that nobody has opened yet is no more readable than one whose writer is silent. But tee, which takes
    // nothing out, finds the first at its end.
    std::array<int, 2> ends{};
    if (pipe_has_closed_ || ::pipe2(ends.data(), O_CLOEXEC) != 0) {
        return !pipe_has_closed_;
    }
    const std::array closers{Descriptor(ends[0], name_), Descriptor(ends[1], name_)};
    return ::tee(pipe_number_, ends[1], 1, SPLICE_F_NONBLOCK) != 0;
}

Follower::News Follower::poll(Frame& frame) {
    return poll(frame, [] { return false; });
}

Follower::News Follower::read_while(const Descriptor* file, Frame& frame, const std::function<bool()>& take) {
    // In a file, a fault may yet be mended by its writer.
    const auto next = [&] {
        return file != nullptr ? read_on(file, frame) : decode_at(name_, offset_, [&] { return read_on(file, frame); });
    };
    News news = next();
    while (news == News::frame && take()) {
        news = next();
    }
    return news;
}

Follower::News Follower::poll(Frame& frame, const std::function<bool()>& take) {
    if (has_ended_) {
        return News::end;
    }
    if (!is_pipe()) {
        return poll_file(frame, take);
    }
    const News news = read_while(nullptr, frame, take);
    return news == News::nothing && pipe_has_closed_ ? News::writer_lost : news;
}

Follower::News Follower::poll_file(Frame& frame, const std::function<bool()>& take) {
    const int number = ::open(name_.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (number < 0 && errno == ENOENT && !header_) {
        return was_held_ ? News::writer_lost : News::nothing;
    }
    if (number < 0) {
        throw_system_error(name_, "open", errno);
    }
    Descriptor file(number, name_);
    const FileStatus status = file.status();
    if (status.type == FileStatus::Type::other) {
        pipe_number_ = number;
        pipe_ = std::move(file);
        return poll(frame, take);
    }
    if (header_ && (status.identity != identity_ || status.size < offset_)) {
        fail(Fault::conflict, "{}: was replaced while it was being followed", name_);
    }
    identity_ = status.identity;
    // Asked before reading, so that whatever a writer did before it went is seen.
    const WriteLock lock = write_lock_on(number);
    const bool held = lock != WriteLock::none;
    const bool is_finished = !obstacle_.empty() && has_footer(file);
    const bool is_gone = (was_held_ = was_held_ || held) && !held;
    partial_.clear();
    // What it holds is from an earlier run.
    if (lock == WriteLock::claimed && !header_) {
        return News::nothing;
    }
    try {
        const News news = read_while(&file, frame, take);
        if (news == News::nothing && is_finished) {
            malformed("frame {} runs past the end of the file", sequence_);
        }
        obstacle_ = news == News::nothing && !partial_.empty() ? fmt::format("frame {} is not whole", sequence_) : "";
        return news == News::nothing && is_gone ? News::writer_lost : news;
    } catch (const Malformed& cause) {
        if (is_finished) {
            throw_damaged(name_, offset_, cause.what());
        }
        obstacle_ = fmt::format("at byte {}: {}", offset_, cause.what());
        return is_gone ? News::writer_lost : News::nothing;
    }
}

bool Follower::fill(const Descriptor* file, std::size_t size) {
    for (std::size_t count = 1; count > 0 && partial_.size() < size;) {
        const std::size_t known = partial_.size();
        const ByteSpan room(partial_.extend(size - known), size - known);
        count = 0;
        if (pollfd request{.fd = pipe_number_, .events = POLLIN}; file != nullptr) {
            count = file->read_at(offset_ + known, room);
        } else if (::poll(&request, 1, 0) > 0) {
            const ssize_t result = ::read(pipe_number_, room.data(), room.size());
            if (result < 0 && errno != EAGAIN && errno != EINTR) {
                throw_system_error(name_, "read", errno);
            }
            pipe_has_closed_ = result == 0;
            count = static_cast<std::size_t>(std::max<ssize_t>(result, 0));
        }
        partial_.resize(known + count);
    }
    return partial_.size() >= size;
}

Follower::News Follower::read_on(const Descriptor* file, Frame& frame) {
    if (!header_) {
        if (!fill(file, FileHeader::size)) {
            return News::nothing;
        }
        header_ = decode_header(partial_, name_, kind_);
        offset_ = FileHeader::size;
        partial_.clear();
    }
    while (fill(file, frame_header_size)) {
        frame.header = decode_frame_header(partial_);
        check_place(frame.header, header_->file_id, sequence_);
        if (!fill(file, frame_header_size + frame.header.payload_size)) {
            break;
        }
        check_payload(frame.header, ByteView(partial_).subspan(frame_header_size));
        std::swap(frame.bytes, partial_);
        partial_.clear();
        frame.ref = {.offset = offset_, .sequence = sequence_++, .payload_size = frame.header.payload_size};
        offset_ = frame.ref.end();
        const FrameType type = frame.header.type;
        has_ended_ = type == footer_frame;
        if (has_ended_ || (type >= first_kind_frame && type <= last_known_)) {
            return has_ended_ ? News::end : News::frame;
        }
        if (type != index_page_frame && !frame.header.skippable) {
            fail(Fault::too_new, "{}: the frame at byte {} has type {}, which this muster does not know", name_,
                 frame.ref.offset, type);
        }
    }
    return News::nothing;
}

}  // namespace muster::container
