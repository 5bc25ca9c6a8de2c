#pragma once

namespace muster {

/// This thread's own `T` for `Use`, which is any type that names the purpose. Unlike a thread_local object, it can be
/// used from exit handlers and static destructors, where programs close their writers; it is then made anew, and stays.
template <class T, class Use>
[[nodiscard]] T& per_thread() {
    thread_local T* own = nullptr;
    struct Guard {
        ~Guard() {
            delete own;
            own = nullptr;
        }
    };
    if (own == nullptr) [[unlikely]] {
        own = new T();
        thread_local const Guard guard;
    }
    return *own;
}

}  // namespace muster
