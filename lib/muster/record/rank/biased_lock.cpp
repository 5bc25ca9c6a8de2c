#include <muster/record/rank/biased_lock.hpp>

#include <linux/membarrier.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace muster::record {

BiasedLock::BiasedLock()
    : is_biased_(::syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0) {}

void BiasedLock::lock_for_all() {
    mutex_.lock();
    if (is_biased_.load(std::memory_order_relaxed)) {
        is_biased_ = false;
        // After this, either the first thread sees that, or we see that it holds the lock.
        ::syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0);
        while (first_holds_.load(std::memory_order_acquire)) {
            ::sched_yield();
        }
    }
}

}  // namespace muster::record
