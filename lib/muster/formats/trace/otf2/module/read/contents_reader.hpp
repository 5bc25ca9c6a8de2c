#pragma once

#include <muster/formats/trace/otf2/module/read/globals.hpp>

namespace muster::formats::otf2 {

struct ReadContents {
    /// Without seats, world and extent.
    Contents contents;
    /// Of its definitions, by space and id.
    std::map<Space, std::unordered_map<std::uint64_t, std::uint32_t>> places;
    /// References that lead nowhere, and definitions whose id a later one took.
    std::uint64_t faults = 0;
};

/// Reads all definitions of another program's archive. `globals` are its own, and their share pays.
[[nodiscard]] ReadContents read_contents(const std::string& stem, Globals& globals);

}  // namespace muster::formats::otf2
