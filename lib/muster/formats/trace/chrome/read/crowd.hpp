#pragma once

#include <muster/base/memory/record_sorter.hpp>
#include <muster/trace/slice.hpp>

namespace muster::formats::chrome {

/// Puts in order the events of a time that has too many for one slice. Add all, and then take them.
class Crowd {
public:
    explicit Crowd(const Context& context) : events_(context), attributes_(context) {}

    /// Those of one location and time keep the order in which they come.
    void add(const trace::Slice& slice);
    /// A grouped slice of about `bytes`. Null at the end.
    [[nodiscard]] trace::SlicePointer next(std::size_t bytes);

private:
    struct Event {
        trace::Time time;
        trace::Location location;
        std::uint64_t turn;
        std::uint64_t attributes_offset;
        trace::Detail detail;
        trace::NameId name;
        trace::Kind kind;

        bool operator<(const Event& other) const {
            return std::tie(time, location, turn) < std::tie(other.time, other.location, other.turn);
        }
    };

    RecordSorter<Event> events_;
    Store attributes_;
};

}  // namespace muster::formats::chrome
