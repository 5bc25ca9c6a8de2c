#include <muster/base/threads/periodic_thread.hpp>

namespace muster {

PeriodicThread::PeriodicThread(std::chrono::microseconds pause, std::function<void()> work)
    : thread_([pause, work = std::move(work)](const std::stop_token& stop) {
          while (!stop.stop_requested()) {
              work();
              std::this_thread::sleep_for(pause);
          }
      }) {}

}  // namespace muster
