#pragma once

// Reading on past damage.

#include <muster/base/losses.hpp>
#include <muster/container/reader.hpp>

#include <functional>
#include <optional>

namespace muster::container {

/// A stretch of a file that holds no sound frame, or a place where frames are missing.
struct Gap {
    Error cause;
    std::uint64_t begin;
    std::uint64_t end;
    /// How many frames belong here. Unknown if no sound one follows.
    std::optional<std::uint64_t> frames;
    /// Of the one frame, if its header is sound.
    std::optional<FrameType> type;
    /// What the file's kind knows of the loss.
    std::string detail;

    [[nodiscard]] bool may_hold(FrameType wanted) const { return frames != 0U && (!type || type == wanted); }
};

/// Visits every sound frame of the file's own kind, in order, and adds the gaps to `gaps` as it passes them. A frame
/// for which `visit` throws `Malformed` is a gap too. Not for pipes.
void read_past_damage(const Reader& reader, std::vector<Gap>& gaps, const std::function<void(const Frame&)>& visit);

/// The header of the first sound frame at or after `offset` that `accept` takes, with its offset.
[[nodiscard]] std::optional<std::pair<std::uint64_t, FrameHeader>> find_frame(
    InputFile& file, std::uint64_t offset, const std::function<bool(std::uint64_t, const FrameHeader&)>& accept);

[[nodiscard]] Losses losses_in(const std::vector<Gap>& gaps);

}  // namespace muster::container
