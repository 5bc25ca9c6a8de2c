#pragma once

#include <muster/trace/slice.hpp>

namespace muster::trace {

struct EncodedBlock {
    /// The first event's time. The payload holds only distances from it.
    Time base = 0;
    Bytes payload;
    /// The enters and leaves that did not cancel out within the block. Replaying them leaves the same states open
    /// as replaying the block does.
    Slice unmatched;
};

/// `compact` blocks may have predicted gaps and attributes by shape. That takes longer, so it is for merged files.
enum class Coding : bool { plain, compact };

/// `slice` is grouped, not empty, and within the limits of block_format.hpp. Safe on any thread.
/// `runs` are its own, or parts of them.
[[nodiscard]] MUSTER_INTERNAL EncodedBlock encode_block(const Slice& slice, std::span<const Run> runs, int level,
                                                        Coding coding = Coding::plain);
[[nodiscard]] inline EncodedBlock encode_block(const Slice& slice, int level) {
    return encode_block(slice, slice.runs, level);
}

[[nodiscard]] MUSTER_INTERNAL bool fits_one_block(const Slice& slice);

/// Cuts a grouped slice that is too large for one block into consecutive slices that are not. Empty if it fits.
[[nodiscard]] MUSTER_INTERNAL std::vector<Slice> split_for_blocks(const Slice& slice);

}  // namespace muster::trace
