#pragma once

// The folder of a recording's logs.

#include <muster/base/io/write_lock.hpp>

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace muster::record {

inline bool is_log_name(std::string_view name) {
    return name.starts_with("rank-") && name.ends_with(".mtr") && name.size() > 9 &&
           name.find_first_not_of("0123456789", 5) == name.size() - 4;
}

/// The logs of a run of any size.
inline std::vector<std::filesystem::path> logs_in(const std::filesystem::path& folder) {
    std::vector<std::filesystem::path> logs;
    for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(folder)) {
        if (is_log_name(entry.path().filename().native())) {
            logs.push_back(entry.path());
        }
    }
    std::ranges::sort(logs);
    return logs;
}

/// One of `logs` that is still being written. A running job holds all of its own, so a sample will do; thousands of
/// ranks cannot each open thousands of files.
inline std::optional<std::filesystem::path> running_log(const std::vector<std::filesystem::path>& logs) {
    constexpr std::size_t most_samples = 64;
    const std::size_t stride = logs.size() / most_samples + 1;
    for (std::size_t at = static_cast<std::size_t>(::getpid()) % stride; at < logs.size(); at += stride) {
        if (has_write_lock(logs[at])) {
            return logs[at];
        }
    }
    return std::nullopt;
}

}  // namespace muster::record
