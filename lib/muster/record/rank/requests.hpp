#pragma once

#include <muster/record/rank/communicators.hpp>

#include <list>

namespace muster::record {

/// A message to send, as the program gave it.
struct Outgoing {
    /// Null if MPI will send nothing.
    CommunicatorPointer communicator;
    int destination = 0;
    int tag = 0;
    std::int64_t bytes = 0;
    /// When it was last logged; 0 if there is nothing to withdraw.
    Time time = 0;
};

/// What is left to log when a request starts or completes.
struct Operations {
    /// The call that made it.
    NameId maker = 0;
    bool is_persistent = false;
    bool is_active = false;
    bool is_cancelling = false;
    /// When a persistent one was last started.
    Time started = 0;
    /// The start of the last run of polls that has been logged to test it.
    Time polled_since = 0;

    Outgoing send;
    /// Of its receive or its collective.
    CommunicatorPointer communicator;
    std::optional<Envelope> envelope;
    ReceivePointer receive;
    std::optional<journal::Collective> collective;
    trace::Operation operation = trace::Operation::other;
    bool is_transfer = false;
    /// MPICH leaves the status of MPI_Isendrecv as an earlier request had it.
    bool has_status = true;
};

struct Request : Operations {
    journal::RequestId id = 0;
    MPI_Request handle = MPI_REQUEST_NULL;
    /// A call is at work on it. MPI may give its handle to another thread's new request before that call has returned.
    bool is_claimed = false;

private:
    friend class Requests;
    std::list<Request>* list_ = nullptr;
    std::list<Request>::iterator place_;
};

/// A request keeps its address and its id, and is used again once it has been erased.
class Requests {
public:
    /// Claimed, and without a handle.
    [[nodiscard]] Request& add();
    /// Null if there is none. Requests that were complete from the start may share one handle.
    [[nodiscard]] Request* claim(MPI_Request handle);
    /// The same, without a look-up if it is `guess`.
    [[nodiscard]] Request* claim(MPI_Request handle, Request* guess) {
        if (guess == nullptr || guess->handle != handle || guess->is_claimed || !is_alone(*guess)) {
            return claim(handle);
        }
        guess->is_claimed = true;
        return guess;
    }
    /// Claimed or not.
    [[nodiscard]] Request* find(MPI_Request handle);
    /// MPI_Start may have changed the handle.
    void release(Request& request, MPI_Request handle);
    void erase(Request& request);

    /// The program has freed it before it completed. It is kept alive, to learn its outcome.
    void release_as_orphan(Request& request);
    /// The one that has gone unclaimed for longest, if there is any.
    [[nodiscard]] Request* claim_orphan();
    [[nodiscard]] std::size_t orphan_count() const { return orphans_.size(); }
    /// The handles of all but the orphans.
    [[nodiscard]] std::vector<MPI_Request> handles() const;

    /// What matched probes have taken.
    std::unordered_map<MPI_Message, Operations> probed;

private:
    [[nodiscard]] bool is_alone(const Request& request) const {
        return request.list_ != &orphans_ && request.list_->size() == 1;
    }
    static void move_to_front(std::list<Request>& list, Request& request);
    static void move_to_back(std::list<Request>& list, Request& request);

    /// The claimed ones come last. MPI uses its handles again, so empty lists stay.
    std::unordered_map<MPI_Request, std::list<Request>> by_handle_;
    std::list<Request> orphans_;
    /// New ones, and orphans that are claimed.
    std::list<Request> set_aside_;
    std::list<Request> erased_;
    journal::RequestId count_ = 0;
};

}  // namespace muster::record
