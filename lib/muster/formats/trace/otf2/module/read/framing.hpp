#pragma once

// libotf2 takes whatever lies in its buffer for the rest of a file that was cut, and so may never return; and it takes
// zeros for the end of a chunk. So the lengths of a file's records are followed here before it is let in.

#include <muster/base/error.hpp>

#include <optional>

namespace muster::formats::otf2 {

struct Framing {
    /// The events that are whole, before any fault.
    std::uint64_t events = 0;
    std::optional<Error> fault;
};

[[nodiscard]] Framing check_event_file(const std::string& path, std::uint64_t chunk_size);

/// Throws if the anchor claims more properties than it could hold: libotf2 would make room for them all.
void check_anchor(const std::string& path);

/// Throws if the file is missing or not whole. False if it has no records.
bool check_definition_file(const std::string& path, std::uint64_t chunk_size);

/// Whether the anchor file names Score-P as its creator.
[[nodiscard]] bool is_by_score_p(const std::string& anchor);

}  // namespace muster::formats::otf2
