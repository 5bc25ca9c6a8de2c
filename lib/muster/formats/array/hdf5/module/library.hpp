#pragma once

#include <mutex>

namespace muster::formats::hdf5 {

/// Held around every call of libnetcdf and libhdf5, which are not safe on several threads.
[[nodiscard]] inline std::unique_lock<std::recursive_mutex> lock_library() {
    static std::recursive_mutex mutex;
    return std::unique_lock(mutex);
}

}  // namespace muster::formats::hdf5
