#pragma once

#include <cstdint>
#include <string>

namespace muster::trace::journal {

/// What is unknown stays empty.
struct SourceLine {
    std::string file;
    int line = 0;
    std::string function;
    /// From the function's start. Only without a line.
    std::uint64_t offset = 0;
};

/// The module's function `muster_find_line`: where the call lies that returns to `address` in the ELF file at `path`.
using FindLine = void(const std::string& path, std::uint64_t address, SourceLine& found);

}  // namespace muster::trace::journal
