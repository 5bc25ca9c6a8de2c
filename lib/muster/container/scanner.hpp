#pragma once

#include <muster/container/reader.hpp>

namespace muster::container {

/// Reads a file's frames front to back, without its index; so it reads pipes, and what a killed job left.
/// Throws at the first damage, and at an end that is not a footer. `reader` must outlive the scanner.
class Scanner {
public:
    struct Position {
        std::uint64_t offset;
        std::uint64_t sequence;
    };

    explicit Scanner(const Reader& reader, Position start = {.offset = FileHeader::size, .sequence = 0})
        : reader_(&reader), offset_(start.offset), sequence_(start.sequence) {}

    /// Lets it read runs of small frames in one call each, which takes a buffer of 64 KiB. Not for pipes.
    void read_ahead() { reads_ahead_ = true; }

    /// Of the frame whose header comes next.
    [[nodiscard]] Position position() const { return {offset_, sequence_}; }

    /// The next frame of the file's own kind, verified. False after the footer.
    [[nodiscard]] bool next(Frame& frame);

    /// Sets `header` and `ref` from the next frame of any type but the footer. False after the footer.
    /// On a pipe, `read_payload` must follow.
    [[nodiscard]] bool next_header(Frame& frame);
    void read_payload(Frame& frame) const;

private:
    [[nodiscard]] std::size_t read_some(std::uint64_t offset, ByteSpan into) const;
    void check_end(Frame& footer) const;
    [[noreturn]] void throw_cut(const FrameRef& ref, std::uint64_t remaining) const;

    const Reader* reader_;
    std::uint64_t offset_;
    std::uint64_t sequence_;
    bool finished_ = false;
    bool reads_ahead_ = false;
    /// Of the latest frames, in a row.
    std::size_t small_frames_ = 0;
    std::uint64_t ahead_offset_ = 0;
    Bytes ahead_;
};

}  // namespace muster::container
