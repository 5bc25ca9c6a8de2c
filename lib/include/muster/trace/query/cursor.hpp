#pragma once

#include <muster/trace/query/event_scan.hpp>

#include <deque>

namespace muster::trace {

/// A place between two events of a trace, which seeks by binary search and steps either way. It starts before the
/// first event. Use each cursor from one thread at a time.
class MUSTER_API Cursor {
public:
    /// It sees the events that `filter` admits, such as one rank's. `trace` must outlive it.
    explicit Cursor(const Trace& trace, Filter filter = {});

    /// Goes to just before the first event at or after `time`.
    void seek(Time time);
    /// Each passes over one event and returns it, or returns null at that end. It is valid until the next call.
    [[nodiscard]] const EventRow* next();
    [[nodiscard]] const EventRow* previous();

private:
    /// Before the event that has `ties` others of this time before it.
    struct Place {
        Time time = earliest_time;
        std::uint64_t ties = 0;
    };
    struct Entry {
        EventRow row;
        std::uint64_t ties = 0;
    };

    [[nodiscard]] bool load_next();
    void load_earlier();
    [[nodiscard]] std::deque<Entry> last_entries(Time first, Time last);

    Seeker seeker_;
    Filter filter_;
    /// Consecutive events around the cursor, which lies before the one at `position_`.
    std::deque<Entry> page_;
    std::size_t position_ = 0;
    Place front_;
    Place back_;
    std::optional<EventScan> ahead_;
};

}  // namespace muster::trace
