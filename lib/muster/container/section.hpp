#pragma once

// A section is a run of bytes inside a payload: its size, its stored size, then either one zstd frame or, when the
// two sizes are equal, the bytes themselves. These calls are safe on any thread.

#include <muster/base/bytes.hpp>

namespace muster::container {

/// Appends `bytes` as a section, stored as they are if `level` is 0 or if zstd does not shrink them.
void put_section(Bytes& out, ByteView bytes, int level);
/// The same for bytes that are unevenly spread but seldom repeat, on which it is several times faster than level 1.
void put_entropy_section(Bytes& out, ByteView bytes);

/// A section that has been found but not decompressed. It points into the reader's bytes.
class Section {
public:
    Section() = default;
    /// Throws `Malformed` if the section claims more than `most` bytes.
    Section(ByteReader& reader, std::uint64_t most);

    [[nodiscard]] std::size_t size() const { return size_; }
    /// Fills `into`, which has `size()` bytes.
    void copy_to(ByteSpan into) const;
    /// The content: in place if it is stored raw, and otherwise in `storage`.
    [[nodiscard]] ByteView view(Bytes& storage) const;

private:
    std::size_t size_ = 0;
    ByteView stored_;
};

/// A payload that is one section.
[[nodiscard]] MUSTER_INTERNAL Bytes pack(ByteView bytes, int level);
[[nodiscard]] MUSTER_INTERNAL Bytes unpack(ByteView payload);

}  // namespace muster::container
