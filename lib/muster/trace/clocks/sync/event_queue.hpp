#pragma once

#include <muster/trace/clocks/sync/senders.hpp>

#include <list>

namespace muster::trace::sync {

/// The events of one location that have been read and not yet settled. Those that have to wait can go to a `Store`.
class EventQueue {
public:
    /// Consecutive events, with the messages that they receive.
    struct Batch {
        SlicePointer slice;
        std::span<Event> events;
        std::vector<MatchedMessage> messages;
        /// How many of each have been dealt with.
        std::size_t settled = 0;
        std::size_t received = 0;
        /// Other locations have events in `slice`.
        bool is_shared = false;
    };

    /// A batch has at most twice `batch_events`. The front cannot spill, so that bounds what a queue keeps.
    EventQueue(Location location, std::size_t batch_events) : location_(location), batch_events_(batch_events) {}

    [[nodiscard]] bool empty() const { return !front_.slice; }
    [[nodiscard]] Batch& front() { return front_; }
    [[nodiscard]] const Batch& front() const { return front_; }
    void push(const SlicePointer& slice, const Run& run, std::span<const MatchedMessage> messages);
    void pop(const Store& store);

    /// Copies what is left of the front, so that a few events do not keep a whole slice. Returns the bytes it holds.
    std::size_t let_go_of_slice(Slice& settled);
    /// All that lies behind the front.
    void spill(Store& store);
    /// The time of the first event behind the next one for which `test` holds.
    [[nodiscard]] std::optional<Time> find(const Store& store,
                                           const std::function<bool(const Slice&, const Event&)>& test) const;

private:
    struct Stored {
        Time base = 0;
        Store::Place events;
        Store::Place messages;
    };

    [[nodiscard]] static Batch batch_of(SlicePointer slice, std::vector<MatchedMessage> messages);

    void push_piece(const SlicePointer& slice, std::span<Event> events, std::span<const MatchedMessage> messages);

    Location location_;
    std::size_t batch_events_;
    std::uint64_t pushed_ = 0;
    Batch front_;
    std::list<Stored> stored_;
    /// After those.
    std::list<Batch> tail_;
};

}  // namespace muster::trace::sync
