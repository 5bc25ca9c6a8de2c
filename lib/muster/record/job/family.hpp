#pragma once

namespace muster::record {

/// Whether the MPI library at `path`, which is of this recorder's family, has the binary interface of its header.
int fits(const char* path);

}  // namespace muster::record
