#pragma once

// Keeps a signal handler that removes temporaries apart from the threads that make, rename and remove them.

#include <muster/base.hpp>

namespace muster {

/// While one exists, a signal that asked `may_end_by` waits; the last to go raises it again. Once such a signal has
/// come, a thread that makes its first stops there until the process has ended.
class MUSTER_INTERNAL Uninterrupted {
public:
    Uninterrupted() noexcept;
    Uninterrupted(const Uninterrupted&) = delete;
    Uninterrupted& operator=(const Uninterrupted&) = delete;
    ~Uninterrupted();
};

/// For a signal handler. If true, it must end the process. If false, it must return, and will be called again.
[[nodiscard]] MUSTER_INTERNAL bool may_end_by(int signal) noexcept;

}  // namespace muster
