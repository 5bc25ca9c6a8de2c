#include <muster/base/io/interruption.hpp>

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

namespace muster {
namespace {

// One word, so that both change together: the signal that has come, and above it the threads that it waits for.
constexpr unsigned one_thread = 1U << 8U;
std::atomic<unsigned> state = 0;
thread_local unsigned depth = 0;

}  // namespace

Uninterrupted::Uninterrupted() noexcept {
    if (depth++ > 0) {
        return;
    }
    for (unsigned seen = state; seen % one_thread == 0;) {
        if (state.compare_exchange_weak(seen, seen + one_thread)) {
            return;
        }
    }
    while (true) {
        ::pause();
    }
}

Uninterrupted::~Uninterrupted() {
    if (--depth > 0) {
        return;
    }
    if (const unsigned left = state -= one_thread; left > 0 && left < one_thread) {
        // This need not be the thread that took the signal, and may have it blocked.
        sigset_t waiting;
        ::sigemptyset(&waiting);
        ::sigaddset(&waiting, static_cast<int>(left));
        ::pthread_sigmask(SIG_UNBLOCK, &waiting, nullptr);
        static_cast<void>(std::raise(static_cast<int>(left)));
    }
}

bool may_end_by(int signal) noexcept {
    unsigned seen = state;
    while (seen % one_thread == 0 && !state.compare_exchange_weak(seen, seen + static_cast<unsigned>(signal))) {
    }
    return seen < one_thread;
}

}  // namespace muster
