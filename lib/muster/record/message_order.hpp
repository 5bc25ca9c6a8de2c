#pragma once

// MPI gives the messages of one sender and tag to receives in the order in which those were posted, however they
// complete. So a receive's number is how many earlier ones took a message of its channel. That is not known while an
// earlier wildcard that fits it, or an earlier receive that is being cancelled, has yet to tell its outcome.

#include <muster/trace/event.hpp>

#include <mpi.h>

#include <atomic>
#include <list>
#include <map>
#include <memory>
#include <set>
#include <unordered_map>

namespace muster::record {

struct Receive {
    /// As posted, until the outcome is known.
    int source = MPI_ANY_SOURCE;
    int tag = MPI_ANY_TAG;
    std::uint64_t place = 0;
    bool is_cancelling = false;
    bool is_settled = false;
    /// The journal's thread reads it.
    std::atomic<std::uint64_t> number = trace::unnumbered;
};
using ReceivePointer = std::shared_ptr<Receive>;

/// Numbers the messages of one communicator. Ranks are the communicator's own.
class MessageOrder {
public:
    [[nodiscard]] std::uint64_t next_send(int destination, int tag) { return channel(destination, tag).sent++; }
    /// The number of a receive that was posted and matched just now, if no other is in its way.
    [[nodiscard]] std::optional<std::uint64_t> next_receive(int source, int tag);

    [[nodiscard]] ReceivePointer post(int source, int tag);
    /// Each of these two numbers all the receives that it can. The first outcome that is told counts.
    void matched(const ReceivePointer& receive, int source, int tag);
    void withdraw(const ReceivePointer& receive);

private:
    struct Channel {
        int source = 0;
        int tag = 0;
        std::uint64_t sent = 0;
        std::uint64_t received = 0;
        /// Those without a number, in the order of posting.
        std::list<ReceivePointer> waiting;
        /// The latest place that is known to have matched. All before it then have too, or were cancelled.
        std::uint64_t proven = 0;
    };

    Channel& channel(int source, int tag) {
        return last_ != nullptr && last_->source == source && last_->tag == tag ? *last_ : find_channel(source, tag);
    }
    Channel& find_channel(int source, int tag);
    [[nodiscard]] bool is_in_doubt(const Receive& receive) const;
    [[nodiscard]] bool give_numbers(Channel& channel);
    void retry_blocked();

    std::unordered_map<std::uint64_t, Channel> channels_;
    Channel* last_ = nullptr;
    std::map<std::uint64_t, ReceivePointer> wildcards_;
    std::set<Channel*> blocked_;
    std::uint64_t places_ = 0;
};

}  // namespace muster::record
