#pragma once

#include <atomic>
#include <mutex>

namespace muster::record {

/// A lock that costs its first user no atomic operation until a second thread comes. Most ranks never have one, and
/// a mutex would take a sixth of a call's time.
class BiasedLock {
public:
    BiasedLock();

    /// The result is for `unlock`.
    [[nodiscard]] bool lock(bool is_first_thread) {
        if (is_first_thread) [[likely]] {
            first_holds_.store(true, std::memory_order_relaxed);
            // The thread that ends the bias makes a real fence of this one.
            std::atomic_signal_fence(std::memory_order_seq_cst);
            if (is_biased_.load(std::memory_order_relaxed)) [[likely]] {
                return true;
            }
            first_holds_.store(false, std::memory_order_release);
        }
        lock_for_all();
        return false;
    }
    void unlock(bool was_biased) {
        was_biased ? first_holds_.store(false, std::memory_order_release) : mutex_.unlock();
    }

private:
    void lock_for_all();

    std::atomic<bool> is_biased_;
    std::atomic<bool> first_holds_ = false;
    std::mutex mutex_;
};

}  // namespace muster::record
