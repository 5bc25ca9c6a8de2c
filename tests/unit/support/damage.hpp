#pragma once

// Ways to damage a native file, and which of its frames each leaves whole. It reads headers by muster-container(5).

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace muster::test {

struct StoredFrame {
    std::size_t begin;
    std::size_t end;
    int type;
};

[[nodiscard]] std::vector<StoredFrame> frames_of(const std::string& file);

struct Damage {
    std::string name;
    std::string bytes;
    /// The bytes of the sound file from `begin` up to `end` are changed or gone.
    std::size_t begin;
    std::size_t end;
    bool is_cut = false;

    [[nodiscard]] bool hits(const StoredFrame& frame) const { return begin < frame.end && frame.begin < end; }
};

/// Cuts at every byte, flips every byte, and tries zeroed and garbage tails, zeroed stretches and missing ones.
void for_each_damage(const std::string& file, const std::function<void(const Damage&)>& visit);

}  // namespace muster::test
