#pragma once

#include <muster/base/error.hpp>
#include <muster/container/file_header.hpp>
#include <muster/container/frame.hpp>

#include <functional>
#include <optional>

namespace muster::container {

/// Reads the frames of a file that is still being written, or that does not exist yet, or of a pipe. It never waits,
/// and keeps no regular file open.
class Follower {
public:
    enum class News : std::uint8_t {
        frame,
        nothing,
        /// The footer has come.
        end,
        /// A pipe has closed, or the writer that was seen to hold the file has let go of it, before the footer.
        writer_lost,
    };

    /// "-" is standard input. `last_known` is as for `Reader`.
    Follower(const std::string& path, FileKind kind, FrameType last_known);

    [[nodiscard]] const std::string& name() const { return name_; }
    /// Known once `poll` has got past the header.
    [[nodiscard]] bool is_pipe() const { return pipe_.is_open(); }
    [[nodiscard]] const std::optional<FileHeader>& header() const { return header_; }
    /// The bytes that have been read.
    [[nodiscard]] std::uint64_t progress() const { return offset_ + partial_.size(); }
    /// Why the next frame cannot be read, if that is more than its absence. Writers side by side leave gaps for a
    /// while, so it counts as damage only when the file is finished.
    [[nodiscard]] const std::string& obstacle() const { return obstacle_; }

    /// Whether a process holds the file's lock, or the pipe's other end.
    [[nodiscard]] bool writer_lives() const;

    /// Fills `frame` with the next of the file's own kind, verified. Throws on damage.
    [[nodiscard]] News poll(Frame& frame);
    /// The same for frame after frame, with one open, for as long as `take` asks for more. Returns the last news.
    [[nodiscard]] News poll(Frame& frame, const std::function<bool()>& take);

private:
    [[nodiscard]] News poll_file(Frame& frame, const std::function<bool()>& take);
    [[nodiscard]] News read_while(const Descriptor* file, Frame& frame, const std::function<bool()>& take);
    /// `file` is null for the pipe.
    [[nodiscard]] News read_on(const Descriptor* file, Frame& frame);
    [[nodiscard]] bool fill(const Descriptor* file, std::size_t size);

    std::string name_;
    FileKind kind_;
    FrameType last_known_;
    Descriptor pipe_;
    int pipe_number_ = -1;
    bool pipe_has_closed_ = false;
    bool was_held_ = false;
    bool has_ended_ = false;
    FileIdentity identity_;
    std::optional<FileHeader> header_;
    std::uint64_t offset_ = 0;
    std::uint64_t sequence_ = 0;
    Bytes partial_;
    std::string obstacle_;
};

}  // namespace muster::container
