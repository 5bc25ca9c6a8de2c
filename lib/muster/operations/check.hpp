#pragma once

#include <muster/formats/registry.hpp>

#include <cstdint>
#include <set>

namespace muster::formats {

/// What checking one input showed.
struct Finding {
    enum class State : std::uint8_t { ok, unfinished, damaged, unreadable };
    static constexpr std::array<std::string_view, 4> state_names{"ok", "unfinished", "damaged", "unreadable"};

    std::string name;
    /// Empty if it is not known.
    std::string_view format;
    State state = State::ok;
    /// Each names the file, the place, and what salvaging would keep.
    std::vector<std::string> problems;
    /// Those that a sound input says it holds.
    std::set<std::int64_t> ranks;
};

enum class Depth : bool { quick, full };

/// Checks each input by itself. Files that were found in a folder, and are of no known format, are noted and left out.
[[nodiscard]] MUSTER_INTERNAL std::vector<Finding> check(const Context& context, std::span<const Input> inputs,
                                                         const std::string& from, Depth depth);

}  // namespace muster::formats
