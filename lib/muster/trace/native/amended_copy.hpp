#pragma once

#include <muster/trace/journal/amendments.hpp>
#include <muster/trace/native/file_writer.hpp>

namespace muster::trace::native {

/// Gives `copy` the clocks and the amended blocks in the first `size` bytes of the raw log at `path`. It has the log's
/// definitions already.
MUSTER_INTERNAL void copy_amended(const std::string& path, std::uint64_t size, journal::Amendments& amendments,
                                  FileWriter& copy);

}  // namespace muster::trace::native
