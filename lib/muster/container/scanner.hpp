#pragma once

#include <muster/container/reader.hpp>

namespace muster::container {

/// Reads a file's frames front to back, without its index; so it reads pipes, and what a killed job left.
/// Throws at the first damage, and at an end that is not a footer. `reader` must outlive the scanner.
class Scanner {
public:
    explicit Scanner(const Reader& reader) : reader_(&reader) {}

    /// The next frame of the file's own kind, verified. False after the footer.
    [[nodiscard]] bool next(Frame& frame);

    /// Sets `header` and `ref` from the next frame of any type but the footer. False after the footer.
    /// On a pipe, `read_payload` must follow.
    [[nodiscard]] bool next_header(Frame& frame);
    void read_payload(Frame& frame) const;

private:
    void check_end(Frame& footer) const;
    [[noreturn]] void throw_cut(const FrameRef& ref, std::uint64_t remaining) const;

    const Reader* reader_;
    std::uint64_t offset_ = FileHeader::size;
    std::uint64_t sequence_ = 0;
    bool finished_ = false;
};

}  // namespace muster::container
