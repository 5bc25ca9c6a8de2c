#pragma once

// MPI gives the messages of one sender and tag to receives in the order in which those were posted, however they
// complete. So a receive's number is how many earlier ones took a message of its channel. That is not known while an
// earlier wildcard that fits it, or an earlier receive that is being cancelled, has yet to tell its outcome.

#include <muster/trace/journal/layout.hpp>

#include <map>
#include <unordered_map>

namespace muster::record {

struct Request;

/// A source and a tag, in a communicator's own ranks. Either may be `any`.
struct Envelope {
    static constexpr int any = -1;

    int source = any;
    int tag = any;

    [[nodiscard]] bool is_wildcard() const { return source == any || tag == any; }
    [[nodiscard]] std::uint64_t key() const {
        return std::uint64_t{static_cast<std::uint32_t>(source)} << 32U | static_cast<std::uint32_t>(tag);
    }
};

struct Receive {
    /// As posted, until the outcome is known.
    Envelope envelope;
    std::uint64_t place = 0;
    bool is_cancelling = false;
    bool is_settled = false;
    std::uint64_t number = trace::unnumbered;
    /// While it has one, through which MPI can be asked for the outcome.
    Request* request = nullptr;
    /// Where it is in the journal, if it was logged without its number.
    trace::journal::Position logged_at = trace::journal::nowhere;
};
using ReceivePointer = std::shared_ptr<Receive>;

/// Numbers the messages of one communicator.
class MessageOrder {
public:
    [[nodiscard]] std::uint64_t next_send(int destination, int tag) { return channel({destination, tag}).sent++; }
    void take_back_send(int destination, int tag) { --channel({destination, tag}).sent; }
    /// The number of a receive that was posted and matched just now, or `unnumbered` if another is in its way.
    [[nodiscard]] std::uint64_t next_receive(Envelope envelope);

    [[nodiscard]] ReceivePointer post(Envelope envelope);
    /// Each of these two numbers all the receives that it can. The first outcome that is told counts.
    void matched(const ReceivePointer& receive, Envelope envelope);
    void withdraw(const ReceivePointer& receive);
    /// The receive whose outcome a matched one waits for. Null if it has its number.
    [[nodiscard]] ReceivePointer obstacle_of(const Receive& receive);

    /// Those that were logged without a number and have one now. The caller empties it.
    std::vector<ReceivePointer> numbered_late;

private:
    struct Channel {
        std::uint64_t sent = 0;
        std::uint64_t received = 0;
        /// The latest place that is known to have matched. All before it then have too, or were cancelled.
        std::uint64_t proven = 0;
    };
    /// By the key of their envelope, and then in the order of posting.
    using Queues = std::map<std::pair<std::uint64_t, std::uint64_t>, ReceivePointer>;

    Channel& channel(Envelope envelope) {
        if (last_ == nullptr || last_key_ != envelope.key()) {
            last_key_ = envelope.key();
            last_ = &channels_[last_key_];
        }
        return *last_;
    }
    [[nodiscard]] static const ReceivePointer* first_of(const Queues& queues, Envelope envelope);
    [[nodiscard]] const ReceivePointer* wildcard_before(Envelope envelope, std::uint64_t place) const;
    ReceivePointer give_numbers(Envelope envelope);
    void remove_wildcard(Envelope wildcard, std::uint64_t place);

    std::unordered_map<std::uint64_t, Channel> channels_;
    Channel* last_ = nullptr;
    std::uint64_t last_key_ = 0;
    std::uint64_t places_ = 0;
    /// Those without a number whose channel is known, and those whose channel is not.
    Queues waiting_;
    Queues wildcards_;
    /// The first of a channel's receives, by the key of the wildcards that hold it up and its own place.
    std::map<std::pair<std::uint64_t, std::uint64_t>, Envelope> blocked_;
};

}  // namespace muster::record
