#pragma once

#include <muster/base/memory/store.hpp>
#include <muster/container/frame.hpp>

#include <optional>

namespace muster::trace::live {

/// Queues of the blocks that have been seen and not yet printed. They are linked lists in one `Store`, so a
/// log may be any way ahead of the others, and the writer of a pipe never waits for them.
class Backlog {
public:
    struct Entry {
        /// The place of the queue's next entry.
        std::uint64_t next = 0;
        std::uint64_t place = 0;
        container::FrameHeader header;
        /// Of the frame, in its log.
        std::uint64_t offset = 0;
    };
    struct Queue {
        std::optional<Entry> front;
        std::uint64_t back = 0;
    };

    explicit Backlog(const Context& context) : store_(context) {}

    /// `keeps_payload`: it cannot be read again from the log.
    void push(Queue& queue, const container::Frame& frame, bool keeps_payload);
    void pop(Queue& queue);
    [[nodiscard]] Bytes payload(const Entry& entry) const;

private:
    Store store_;
    std::uint64_t entries_ = 0;
};

}  // namespace muster::trace::live
