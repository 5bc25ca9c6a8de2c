#pragma once

#include <muster/trace/slice.hpp>

#include <map>

namespace muster::formats::rlog {

/// Makes enters and leaves of one location's whole states. The times decide what nests in what; the levels, which real
/// logs get wrong, count only where the times are equal.
class Nester {
public:
    struct State {
        trace::Time end;
        trace::NameId name;
        std::int32_t level;
    };

    explicit Nester(trace::Location location) : location_(location) {}

    /// Adds the events up to and at `time`, given all the states that start then. Times must ascend from call to call.
    void start(trace::Slice& slice, trace::Time time, std::span<State> states);
    /// Adds the leaves up to and at `time`.
    void leave_through(trace::Slice& slice, trace::Time time);

private:
    void enter(trace::Slice& slice, trace::Time time, const State& state);
    void add_instantaneous(trace::Slice& slice, trace::Time time, std::int64_t level);

    trace::Location location_;
    /// The next to end comes last.
    std::vector<State> open_;
    /// The states that end as they start, by level, while `start` finds them a place.
    std::map<std::int64_t, std::vector<trace::NameId>> instantaneous_;
};

}  // namespace muster::formats::rlog
