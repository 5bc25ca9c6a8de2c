#pragma once

#include <muster/trace/native/file.hpp>
#include <muster/trace/open_states.hpp>
#include <muster/trace/source.hpp>

namespace muster::trace::native {

/// The enters that are still open, and after each location's an instant at the time of its last event.
[[nodiscard]] MUSTER_INTERNAL Slice checkpoint_of(const OpenStates& open, std::span<const Summary::OfLocation> extents);

struct SealedCheckpoint {
    /// Missing if it is too large for a block. Readers then replay from an earlier one.
    std::optional<container::SealedFrame> frame;
    /// In bytes, or their equal in time.
    std::uint64_t cost = 0;
};
[[nodiscard]] MUSTER_INTERNAL SealedCheckpoint seal_checkpoint(const Slice& checkpoint, int level);

/// The bytes of blocks between checkpoints of this cost, so that they take a few percent of a file with any ranks.
constexpr std::uint64_t checkpoint_gap(std::uint64_t cost) { return std::max(std::uint64_t{1} << 14U, 40 * cost); }

struct Checkpoint {
    container::FrameRef ref;
    /// Of the last event before it.
    Time time = 0;
};

/// Searches the checkpoints of one series. `file` must outlive it.
class Checkpoints {
public:
    Checkpoints(const File& file, Location series) : file_(&file), series_(series) {}

    [[nodiscard]] std::optional<Checkpoint> last_up_to(Time time) const;

    struct Silence {
        /// The last checkpoint that it reaches, and the first that it does not.
        std::optional<Checkpoint> until;
        std::optional<Checkpoint> broken_by;
    };
    /// For how long the window's ranks have no event from `time` on, within the window.
    [[nodiscard]] Silence silence(Time time, const Window& window) const;

private:
    [[nodiscard]] bool is_silent(const Checkpoint& checkpoint, Time time, const RankSet& ranks) const;

    const File* file_;
    Location series_;
};

}  // namespace muster::trace::native
