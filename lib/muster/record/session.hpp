#pragma once

#include <muster/record/requests.hpp>

namespace muster::record {

/// What a rank knows between MPI_Init and MPI_Finalize. Never destroyed.
class Session {
public:
    Session(const std::string& path, const trace::LogOptions& options, const Clock& clock, Time epoch);

    /// Null if nothing is to be logged.
    [[nodiscard]] static Session* recording() { return current.load(std::memory_order_acquire); }
    static void set_recording(Session* session) { current = session; }

    /// Guards `communicators` and `requests`, if several threads may be in MPI at once.
    [[nodiscard]] std::unique_lock<std::mutex> lock() {
        return is_threaded ? std::unique_lock(mutex_) : std::unique_lock<std::mutex>();
    }

    Journal journal;
    Communicators communicators;
    Requests requests;
    const trace::Rank rank;
    const bool is_threaded;

private:
    static inline std::atomic<Session*> current = nullptr;
    std::mutex mutex_;
};

}  // namespace muster::record
