#pragma once

// What a recorded rank and its helper process agree on. They talk through a socket of packets.

#include <muster/trace/event.hpp>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <ctime>
#include <optional>

namespace muster::record {

/// The host's oscillator, which no time service steps or slews. So it is linear in the cycle counter, and all the
/// ranks of a host turn the same ticks into the same time.
[[nodiscard]] inline trace::Time raw_time() {
    timespec now{};
    ::clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return now.tv_sec * trace::nanoseconds_per_second + now.tv_nsec;
}

/// The first byte of a packet. The helper answers each but `wake` with a byte, which is 1 for yes. If it fails, it has
/// said why.
enum class Order : std::uint8_t {
    /// With the rank, which now waits for the others. If `met` is long in coming, the helper says what that may mean.
    meet,
    met,
    /// Whether the folder is free for this job's logs.
    look,
    /// Removes the logs that it has found there.
    clear,
    /// With a `Membership`. The journal's descriptor comes with the answer.
    open,
    /// Both write the journal's entries to the log.
    wake,
    drain,
    close,
    /// With a `LogFile`: whether the helper can read that log itself. If not, `piece`s bring its bytes.
    offer,
    piece,
    /// Merges the logs that have been offered.
    merge,
};

constexpr std::size_t largest_packet = std::size_t{1} << 16U;

struct Membership {
    trace::Rank rank = 0;
    trace::Rank job_size = 0;
    /// When and as which process rank 0 began.
    std::array<std::int64_t, 2> run{};
    /// Added to `raw_time`.
    trace::Time epoch = 0;
    std::int64_t process = 0;
};

/// Its path follows.
struct LogFile {
    std::uint64_t size = 0;
    /// They have the file's id.
    std::array<char, 32> first_bytes{};
};

/// Chooses one of many ranks to print what all of them would, by a lock on the folder of the logs. Nothing if another
/// has that; or else a descriptor, perhaps -1, that keeps the others silent while it is open.
[[nodiscard]] inline std::optional<int> claim_to_speak(const char* folder) {
    const int descriptor = folder != nullptr ? ::open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (descriptor >= 0 && ::flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        ::close(descriptor);
        return std::nullopt;
    }
    return descriptor;
}

/// Padded so that a job's names sort by rank.
inline std::string log_name(int rank, int job_size) {
    const std::string digits = std::to_string(rank);
    return "rank-" + std::string(std::to_string(job_size - 1).size() - digits.size(), '0') + digits + ".mtr";
}

}  // namespace muster::record
