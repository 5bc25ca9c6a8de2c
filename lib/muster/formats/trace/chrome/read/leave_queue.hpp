#pragma once

#include <muster/trace/open_states.hpp>

#include <algorithm>

namespace muster::formats::chrome {

/// The leaves of the states on a track that we wrote, until their places come among the track's other events.
class LeaveQueue {
public:
    struct Leave {
        trace::Time time;
        /// How many events come before it at its time; 0 where those are only the leaves of later states.
        std::uint64_t place;
        trace::NameId name;
        trace::RareBytes attributes;
        /// Set by the queue.
        std::uint64_t ordinal = 0;
    };

    [[nodiscard]] bool empty() const { return heap_.empty(); }
    void add(Leave leave) {
        leave.ordinal = added_++;
        heap_.push_back(std::move(leave));
        std::ranges::push_heap(heap_, IsLater());
    }

    /// Calls `emit` for those that come before the next event, which has this time, and counts that event.
    template <class Emit>
    void make_way(trace::Time time, const Emit& emit) {
        while (!empty() && std::pair(heap_.front().time, heap_.front().place) <= std::pair(time, count_at(time))) {
            pop(emit);
        }
        count(time);
    }

    /// Calls `emit` for those before `time`.
    template <class Emit>
    void advance_to(trace::Time time, const Emit& emit) {
        while (!empty() && heap_.front().time < time) {
            pop(emit);
        }
    }

private:
    struct IsLater {
        bool operator()(const Leave& a, const Leave& b) const {
            return std::tie(a.time, a.place, b.ordinal) > std::tie(b.time, b.place, a.ordinal);
        }
    };

    [[nodiscard]] std::uint64_t count_at(trace::Time time) const { return now_ == time ? count_ : 0; }
    void count(trace::Time time) {
        count_ = count_at(time) + 1;
        now_ = time;
    }
    template <class Emit>
    void pop(const Emit& emit) {
        std::ranges::pop_heap(heap_, IsLater());
        emit(heap_.back());
        count(heap_.back().time);
        heap_.pop_back();
    }

    std::vector<Leave> heap_;
    std::uint64_t added_ = 0;
    trace::Time now_ = trace::earliest_time;
    std::uint64_t count_ = 0;
};

}  // namespace muster::formats::chrome
