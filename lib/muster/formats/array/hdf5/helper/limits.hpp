#pragma once

// Tells a library that spins or runs away from one that has much to do. Each call that returns, and each read of bytes
// that it has not read before, is progress. The processor time between two of those, and the memory, are limited in
// step with what it has been given to work on.

#include <cstdint>
#include <functional>

namespace muster::formats::hdf5::source {

void begin_question(std::uint64_t file_size);
void note_read(std::uint64_t address, std::uint64_t size);
/// It is about to produce this many bytes at a time, perhaps through a slow filter.
void expect_decoding(std::uint64_t size);

/// For long work of our own, in which the library parses nothing that it has not parsed before.
void without_time_limit(const std::function<void()>& action);

}  // namespace muster::formats::hdf5::source
