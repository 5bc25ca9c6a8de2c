#pragma once

// libmuster keeps buffers in thread-local objects. Those are gone by the time that a thread runs exit handlers or
// static destructors, from which programs do call MPI.

#include <functional>

namespace muster::record {

/// Lets `with_live_thread` notice when this thread has begun to end.
void watch_thread();

/// Runs `work` here, or if this thread is ending, on a new one for which it waits.
void with_live_thread(const std::function<void()>& work);

}  // namespace muster::record
