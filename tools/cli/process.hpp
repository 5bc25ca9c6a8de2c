#pragma once

namespace muster::cli {

/// Sets what belongs to the whole process, and so is not the library's to touch: signals and the allocator.
void prepare_process();

}  // namespace muster::cli
