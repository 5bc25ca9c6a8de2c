#pragma once

#include <unistd.h>

#include <filesystem>
#include <string>
#include <vector>

namespace muster::helper {

/// Closes all but the standard streams. A helper would otherwise hold the pipes of the program that started it, and
/// the lock on an HDF5 file being written. The C libraries of many clusters are too old to have closefrom.
inline void close_inherited_descriptors() {
    std::vector<int> numbers;
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored)) {
        numbers.push_back(std::stoi(entry.path().filename()));
    }
    for (const int number : numbers) {
        if (number > STDERR_FILENO) {
            ::close(number);
        }
    }
}

}  // namespace muster::helper
