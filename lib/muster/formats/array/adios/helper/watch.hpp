#pragma once

// Keeps an eye on ADIOS2, which waits for ever at the end of a file, and trusts the lengths in its metadata.

#include <muster/formats/array/adios/protocol.hpp>

#include <functional>

namespace muster::formats::adios {

/// Bounds the processor time and the memory of the next answer.
void set_limits(const protocol::Request& request);

struct FileRead {
    int descriptor;
    std::uint64_t offset;
    std::uint64_t size;
};

/// The positioned reads that `action` makes.
[[nodiscard]] std::vector<FileRead> reads_during(const std::function<void()>& action);
[[nodiscard]] std::string path_of(int descriptor);

}  // namespace muster::formats::adios
