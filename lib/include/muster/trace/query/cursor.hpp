#pragma once

#include <muster/trace/query/search.hpp>

namespace muster::trace {

/// A place between two events of a trace, which seeks by binary search and steps either way. It starts before the
/// first event. Use each cursor from one thread at a time.
class MUSTER_API Cursor {
public:
    /// It sees the events that `filter` admits, such as one rank's.
    explicit Cursor(Trace trace, Filter filter = {});
    Cursor(Cursor&&) noexcept;
    Cursor& operator=(Cursor&&) noexcept;
    ~Cursor();

    /// Goes to just before the first event at or after `time`.
    void seek(Time time);
    /// Each passes over one event and returns it, or returns null at that end. It is valid until the next call.
    [[nodiscard]] const EventRow* next();
    [[nodiscard]] const EventRow* previous();

private:
    class State;
    std::unique_ptr<State> state_;
};

}  // namespace muster::trace
