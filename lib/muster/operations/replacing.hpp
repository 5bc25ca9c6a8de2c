#pragma once

// An earlier output may be the only copy of inputs that were deleted for it, and a file in an input folder may be an
// input itself. Either is replaced only by an output that holds all that it does.

#include <muster/operations/output.hpp>

namespace muster::operations {

/// Whether there is something at `output`, in a folder from which one of `inputs` was listed.
[[nodiscard]] MUSTER_INTERNAL bool lies_among(const std::string& output, std::span<const Input> inputs);

/// For commands whose output is no merge. Throws if `output` lies among `inputs`, and is named as they are.
MUSTER_INTERNAL void refuse_member_as_output(const std::string& output, std::span<const Input> inputs);

/// Closes `file`, which is `output` before its commit. Throws if what it would replace holds something that it lacks.
void require_nothing_lost(const Context& context, const Output& output, OutputFile& file);

}  // namespace muster::operations
