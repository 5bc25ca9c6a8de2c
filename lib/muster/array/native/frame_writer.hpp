#pragma once

#include <muster/array/native/frame_outlet.hpp>

namespace muster::array {

/// Makes the frames of a .mar file. From one thread at a time.
class FrameWriter {
public:
    /// `outlet` must outlive the writer.
    FrameWriter(FrameOutlet& outlet, const Identity& identity, const std::vector<Attribute>& attributes, int level);

    void define(const Variable& variable);
    /// Returns the number by which chunks refer to it.
    std::uint32_t add_origins(ByteView record);
    /// Announces chunks, whose tiles must all be appended before the next commit.
    void announce(const Directory& directory);

    /// `no_step` commits constants alone.
    void commit(Step step);

    /// `payload` is a tile's address and body. Safe on any thread.
    [[nodiscard]] static container::SealedFrame seal_tile(Bytes payload);

private:
    void append_record(container::FrameType type, ByteView record, std::int64_t base = 0);

    FrameOutlet* outlet_;
    int level_;
    std::int64_t variables_ = 0;
    std::uint32_t origins_ = 0;
};

}  // namespace muster::array
