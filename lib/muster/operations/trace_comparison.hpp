#pragma once

#include <muster/trace/merge/parts.hpp>

#include <string>

namespace muster::operations {

/// In words, the first thing that `earlier` holds and `later` lacks, such as "events of rank 3"; empty if there is
/// none. `later` may have more events anywhere, and may know more: a message's peer, say. How messages and collectives
/// are numbered does not count, since that depends on what else was merged. Each trace is read once, in bounded memory.
[[nodiscard]] MUSTER_INTERNAL std::string lacking_from(const trace::Trace& earlier, const trace::Trace& later);

}  // namespace muster::operations
