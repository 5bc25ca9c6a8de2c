#pragma once

#include <muster/base/output_file.hpp>
#include <muster/container/file_header.hpp>
#include <muster/container/frame.hpp>
#include <muster/container/index_entries.hpp>

namespace muster::container {

/// Writes a native file front to back. From one thread at a time. The caller commits `output` after `finish`.
class Writer {
public:
    /// Writes the header. `output` must outlive the writer.
    Writer(OutputFile& output, FileKind kind, std::uint32_t flags);

    FrameRef append(const SealedFrame& frame) { return append(frame.header, frame.payload); }
    /// `header` has the checksum and the size of `payload`.
    FrameRef append(FrameHeader header, ByteView payload);
    /// Writes the index and the footer.
    void finish(IndexEntries entries, int level);

private:
    OutputFile* output_;
    std::uint64_t file_id_;
    std::uint64_t next_sequence_ = 0;
};

}  // namespace muster::container
