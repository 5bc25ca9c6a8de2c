#pragma once

// The lock that a file has while muster writes it in place. It tells followers that the writer lives, and keeps other
// writers out. It covers only the first bytes, since MPI-IO may lock the ranges that it writes.

#include <muster/base/io/descriptor.hpp>

namespace muster {

enum class WriteLock : std::uint8_t {
    /// Also on a file system without locks.
    none,
    /// A process is about to empty the file and write it anew.
    claimed,
    writing,
};

/// The lock that someone else has on the open file `number`.
[[nodiscard]] WriteLock write_lock_on(int number);
/// Whether a regular file at `path` has either. It does not throw.
[[nodiscard]] MUSTER_INTERNAL bool has_write_lock(const std::string& path);

/// Takes `lock` until `number` is closed. Throws if someone else has one; does nothing where there are no locks.
void take_write_lock(int number, const std::string& path, WriteLock lock);
/// Lets one writer in, while the file stays claimed.
void admit_writer(int number);

/// Opens a file that exists, only to hold its lock.
[[nodiscard]] MUSTER_INTERNAL Descriptor hold_write_lock(const std::string& path);

}  // namespace muster
