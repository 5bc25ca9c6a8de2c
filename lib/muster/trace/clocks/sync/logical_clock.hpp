#pragma once

#include <muster/trace/clocks/sync/evidence.hpp>

#include <list>

namespace muster::trace::sync {

/// The controlled logical clock. An event that comes before one that it waits for is put off until then; the later
/// events of its location follow, by a little less as time goes on. Locations run until they have to wait.
class LogicalClock {
public:
    /// `evidence` is of the trace whose slices will come, and outlives the clock.
    LogicalClock(const Trace& trace, const Evidence& evidence);

    /// Takes the next slice, and appends to `out` the events that are settled.
    void add(const SlicePointer& slice, Slice& out);
    void finish(Slice& out);

    /// Events that were put off because they waited.
    std::uint64_t jumps = 0;
    /// Receives that were let go without their sends, since each waited for the other.
    std::uint64_t cycles = 0;
    std::uint64_t backward = 0;
    /// The most that was added on each rank.
    std::map<Rank, Time> largest_delays;

private:
    struct Pending {
        SlicePointer slice;
        std::span<Event> events;
    };
    struct Track {
        Location location;
        std::list<Pending> pending;
        /// Of the first of those.
        std::size_t settled = 0;
        /// What was added at its latest jump, when that was, and in how many nanoseconds it falls by one.
        Time delay = 0;
        Time delayed_at = 0;
        std::uint64_t fading = 1;
        bool is_waiting = false;
        /// Its next event is a collective that has counted it in.
        bool has_joined = false;
        bool is_let_go = false;
        std::uint64_t visit = 0;

        [[nodiscard]] const Event& next() const { return pending.front().events[settled]; }
        [[nodiscard]] Time map(Time time) const;
    };
    struct Instance {
        std::size_t joined = 0;
        std::size_t left = 0;
        bool has_root = false;
        Time latest_begin = earliest_time;
        std::vector<Track*> waiting;
    };
    struct Awaited {
        Track* track = nullptr;
        Time time = 0;
    };

    void run_ready(Slice& out);
    void advance(Track& track, Slice& out);
    /// Each returns the earliest time that the event may have, or nothing if it has to wait.
    [[nodiscard]] std::optional<Time> send(const MessageKey& key, Time time);
    [[nodiscard]] std::optional<Time> receive(Track& track, const MessageKey& key, Time time);
    [[nodiscard]] std::optional<Time> take_part(Track& track, const Event& event, Detail& detail);
    [[nodiscard]] bool has_both_ranks(const MessageKey& key) const;
    void jump(Track& track, Time from, Time to);
    void wake(Track& track);

    [[nodiscard]] Awaited awaited_by(const Track& track);
    /// Lets one event go, if those before `overdue` wait in a circle.
    bool break_cycle(Time overdue);

    const Evidence* evidence_;
    CollectiveRules rules_;
    std::unordered_set<Rank> ranks_;
    std::map<Location, Track> tracks_;
    std::vector<Track*> ready_;
    std::uint64_t visits_ = 0;
    bool has_ended_ = false;
    MessageMatcher<Time> sends_;
    std::unordered_multimap<MessageKey, Track*, MessageKeyHash> receivers_;
    std::unordered_multimap<MessageKey, Time, MessageKeyHash> let_go_;
    std::map<InstanceKey, Instance> instances_;
};

}  // namespace muster::trace::sync
