#pragma once

#include <muster/record/communicators.hpp>
#include <muster/record/journal.hpp>

namespace muster::record {

/// What is left to log when a request starts or completes. A plain non-blocking send needs none.
struct Request {
    enum class Type : std::uint8_t { send, receive, collective, file };

    Type type = Type::send;
    bool is_persistent = false;
    bool is_active = true;
    /// A call waits for it. MPI may give its handle to another thread's new request before that call has returned.
    bool is_claimed = false;
    MPI_Request handle = MPI_REQUEST_NULL;
    CommunicatorPointer communicator;
    /// As the program gave them.
    int peer = 0;
    int tag = 0;
    ReceivePointer receive;
    Entry entry;
};

class Requests {
public:
    void add(MPI_Request handle, Request request) {
        request.handle = handle;
        by_handle_.emplace(handle, std::move(request));
    }

    /// Null if there is none. Requests that were complete from the start may share one handle.
    [[nodiscard]] Request* find(MPI_Request handle, bool even_if_claimed = false) {
        Request* claimed = nullptr;
        for (auto at = by_handle_.find(handle); at != by_handle_.end() && at->first == handle; ++at) {
            if (!at->second.is_claimed) {
                return &at->second;
            }
            claimed = &at->second;
        }
        return even_if_claimed ? claimed : nullptr;
    }

    void erase(const Request& request) {
        auto at = by_handle_.find(request.handle);
        while (&at->second != &request) {
            ++at;
        }
        by_handle_.erase(at);
    }

    template <class Visit>
    void for_each(const Visit& visit) {
        for (auto& [handle, request] : by_handle_) {
            visit(request);
        }
    }

    /// How many non-blocking collectives have been started.
    std::uint64_t collectives = 0;
    /// Receives that the program freed before they completed. They are kept alive, to learn their outcome.
    std::vector<Request> orphans;
    /// What matched probes have taken.
    std::unordered_map<MPI_Message, Request> probed;

private:
    std::unordered_multimap<MPI_Request, Request> by_handle_;
};

}  // namespace muster::record
