#pragma once

#include <muster/trace/native/file.hpp>
#include <muster/trace/source.hpp>

namespace muster::trace::native {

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
