#include <muster/record/thread_end.hpp>

#include <future>

namespace muster::record {
namespace {

thread_local bool is_ending = false;

struct Watch {
    ~Watch() { is_ending = true; }
};

}  // namespace

void watch_thread() { thread_local const Watch watch; }

void with_live_thread(const std::function<void()>& work) {
    if (is_ending) {
        return std::async(std::launch::async, work).get();
    }
    work();
    // Made after the buffers, and so destroyed before them.
    thread_local const Watch watch;
}

}  // namespace muster::record
