#pragma once

#include <muster/array/catalog.hpp>
#include <muster/container/writer.hpp>

namespace muster::array {

/// Writes the frames of a .mar file and, at the end, their index. From one thread at a time.
class FrameWriter {
public:
    /// `output` must outlive the writer. The caller commits it after `finish`.
    FrameWriter(OutputFile& output, const Identity& identity, const std::vector<Attribute>& attributes, int level);

    [[nodiscard]] const Catalog& catalog() const { return catalog_; }

    void define(const Variable& variable);
    /// Announces chunks, whose tiles must all be appended before the next commit.
    void announce(const Directory& directory);
    void append(const container::SealedFrame& frame);
    /// `no_step` commits constants alone.
    void commit(Step step);
    void finish();

    /// `payload` is a tile's address and body. Safe on any thread.
    [[nodiscard]] static container::SealedFrame seal_tile(Bytes payload);

private:
    void append_record(container::FrameType type, ByteView record);

    container::Writer writer_;
    Catalog catalog_;
    int level_;
};

}  // namespace muster::array
