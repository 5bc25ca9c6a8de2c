#pragma once

#include <muster/base/io/output_file.hpp>
#include <muster/container/file_header.hpp>
#include <muster/container/frame.hpp>
#include <muster/container/index_entries.hpp>

namespace muster::container {

class EntrySorter;

/// Where in which file the next frame goes.
struct MUSTER_INTERNAL Place {
    std::uint64_t file_id = 0;
    std::uint64_t sequence = 0;
    std::uint64_t offset = 0;

    /// Gives this place to `header`, and moves past its frame.
    FrameRef take(FrameHeader& header);
};

/// Writes a native file front to back. From one thread at a time. The caller commits `output` after `finish`.
class MUSTER_INTERNAL Writer {
public:
    /// Writes the header. `output` must outlive the writer.
    Writer(OutputFile& output, FileKind kind, std::uint32_t flags);

    FrameRef append(const SealedFrame& frame) { return append(frame.header, frame.payload); }
    /// `header` has the checksum and the size of `payload`.
    FrameRef append(FrameHeader header, ByteView payload);
    [[nodiscard]] const Place& place() const { return place_; }
    /// Goes on after frames that others have written to the file.
    void skip_to(const Place& place);
    /// Writes the index and the footer.
    void finish(IndexEntries entries, int level);
    void finish(EntrySorter& entries, int level);

private:
    /// Enters the page in `parents`.
    FrameRef append_page(ByteView page, const IndexKey& first, int level, IndexEntries& parents);
    /// Writes the pages from this height up, and the footer. `root` is the last page below.
    void finish_from(unsigned height, IndexEntries entries, FrameRef root, int level);

    OutputFile* output_;
    Place place_;
};

}  // namespace muster::container
