#pragma once

// What base/parallel needs of a thread library. No exception may pass through these calls: oneTBB would cancel nested
// loops, which then return with their work undone.

#include <sched.h>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <thread>

namespace muster::scheduler {

/// Asking oneTBB would start it, which costs a small query a third of its time.
inline unsigned usable_cpus() {
    cpu_set_t mask;
    if (sched_getaffinity(0, sizeof mask, &mask) == 0) {
        return static_cast<unsigned>(CPU_COUNT(&mask));
    }
    return std::max(1U, std::thread::hardware_concurrency());
}

void run_loop(unsigned threads, std::size_t count, const std::function<void(std::size_t)>& body);

struct Stages {
    /// One call at a time. Null at the end.
    std::function<std::shared_ptr<void>()> begin;
    std::function<void(void*)> work;
    /// One call at a time, in the order of the items.
    std::function<void(void*)> commit;
};

void run_stages(unsigned threads, std::size_t in_flight, const Stages& stages);

}  // namespace muster::scheduler
