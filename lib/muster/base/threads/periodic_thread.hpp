#pragma once

#include <muster/base.hpp>

#include <chrono>
#include <functional>
#include <thread>

namespace muster {

/// Does `work` again and again on a thread of its own, until destroyed. `work` must not throw.
class MUSTER_INTERNAL PeriodicThread {
public:
    PeriodicThread(std::chrono::microseconds pause, std::function<void()> work);

private:
    std::jthread thread_;
};

}  // namespace muster
