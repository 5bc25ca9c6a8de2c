#pragma once

// Whether a process is still writing a file. The system shows the open files of this user's processes on this
// machine, and the locks of any process, on any machine if the file system shares them. muster's writers and libhdf5
// hold such locks.

#include <muster/base.hpp>

#include <span>
#include <string>

namespace muster {

/// As in "ocean.nc.0003: process 4242 (mom5) has it open for writing", for one of `paths` or a file within one.
/// Empty if no writer can be seen.
[[nodiscard]] MUSTER_INTERNAL std::string find_writer(std::span<const std::string> paths);

/// Throws if there is one.
MUSTER_INTERNAL void refuse_if_written(std::span<const std::string> paths);

}  // namespace muster
