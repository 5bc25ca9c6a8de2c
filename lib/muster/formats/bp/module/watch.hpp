#pragma once

// Keeps an eye on ADIOS2, which waits for ever at the end of a file, and trusts the lengths in its metadata. No limit
// here is one of elapsed time, so a slow file system trips none.

#include <muster/formats/bp/protocol.hpp>

#include <functional>

namespace muster::formats::bp {

/// Standard input is the socket to muster.
constexpr int channel = 0;

[[noreturn]] void give_up(protocol::Status status, std::string_view message);

/// Ends the process when muster has gone, whatever the library is doing.
void end_with_parent();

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

}  // namespace muster::formats::bp
