#pragma once

// All of muster's parallelism goes through these calls. They may nest.

#include <muster/base.hpp>

#include <cstddef>
#include <functional>

namespace muster {

[[nodiscard]] MUSTER_INTERNAL unsigned thread_count(const Context& context);

/// Calls `body` for each index below `count`, on any thread. Rethrows the error of the lowest index that failed.
MUSTER_INTERNAL void parallel_for(const Context& context, std::size_t count,
                                  const std::function<void(std::size_t)>& body);

/// The middle stage of an item: on any thread, beside other items.
using Task = std::function<Commit()>;

/// Calls `next`, one call at a time, until it returns an empty task; runs the tasks in parallel and their commits in
/// order, with at most `in_flight` items begun and not committed. An error in any stage is rethrown after every
/// earlier item, and no later one, has been committed.
MUSTER_INTERNAL void run_pipeline(const Context& context, std::size_t in_flight, const std::function<Task()>& next);

}  // namespace muster
