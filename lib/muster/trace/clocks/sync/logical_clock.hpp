#pragma once

#include <muster/base/memory/paged_map.hpp>
#include <muster/trace/clocks/sync/event_queue.hpp>
#include <muster/trace/clocks/sync/evidence.hpp>

#include <deque>
#include <queue>
#include <set>

namespace muster::trace::sync {

/// The controlled logical clock. An event that comes before one that it waits for is put off until then; the later
/// events of its location follow, by a little less as time goes on. Locations run until they have to wait.
class LogicalClock {
public:
    /// `evidence` and `senders` are of `trace`. The evidence outlives the clock.
    LogicalClock(const Trace& trace, const Evidence& evidence, Senders senders);

    /// Appends events that are settled to `out`, until that has so many bytes. False once it has had the last.
    [[nodiscard]] bool fill(Slice& out, std::size_t bytes);

    /// Events that were put off because they waited.
    std::uint64_t jumps = 0;
    /// Receives that were let go without their sends, since each waited for the other.
    std::uint64_t cycles = 0;
    std::uint64_t backward = 0;
    /// The most that was added on each rank.
    std::map<Rank, Time> largest_delays;

private:
    struct Track;
    /// From the event with this ordinal on, so much is added. It falls by one in every `fading` nanoseconds.
    struct Jump {
        std::uint64_t ordinal = 0;
        Time at = 0;
        Time delay = 0;
        std::uint64_t fading = 1;

        [[nodiscard]] Time map(Time time) const;
    };
    /// The first event that a jump does not apply to.
    struct JumpEnd {
        Location location;
        std::uint64_t ordinal = 0;

        auto operator<=>(const JumpEnd&) const = default;
    };
    /// For the send with this ordinal: a track that waits, or else the time of a receive that has been let go.
    struct Watcher {
        std::uint64_t ordinal = 0;
        Track* track = nullptr;
        Time received = 0;

        bool operator<(const Watcher& other) const { return ordinal > other.ordinal; }
    };
    struct Track {
        Location location;
        EventQueue queue;
        /// How many of its events have been read, and how many settled.
        std::uint64_t read = 0;
        std::uint64_t settled = 0;
        /// The latest, and earlier ones whose sends may still hold a receive up.
        std::vector<Jump> jumps;
        /// From this ordinal on, the jumps before those are in `stored_jumps_`.
        std::uint64_t first_stored = UINT64_MAX;
        std::priority_queue<Watcher> watchers;
        bool is_waiting = false;
        /// The collectives that have counted it in, and whose events it has yet to settle.
        std::set<InstanceKey> joined;
        /// Its next event is a collective that knows it to be waiting.
        bool is_listed = false;
        bool is_let_go = false;
        std::uint64_t visit = 0;

        [[nodiscard]] const Event& next() const { return queue.front().events[queue.front().settled]; }
        [[nodiscard]] Time map(Time time) const { return jumps.empty() ? time : jumps.back().map(time); }
        /// For a time that may lie before its latest jumps, as the begin of a collective that does not block.
        [[nodiscard]] Time map_earlier(Time time) const;
    };
    struct Instance {
        std::size_t joined = 0;
        std::size_t left = 0;
        bool has_root = false;
        Time latest_begin = earliest_time;
        std::vector<Track*> waiting;

        [[nodiscard]] bool is_ready(const Participation& part) const {
            return joined >= part.members || (part.is_rooted && has_root);
        }
    };
    struct Awaited {
        Track* track = nullptr;
        Time time = 0;
    };

    void read_slice();
    /// Once no track can run: keeps what waits within the budget.
    void tidy_up(Slice& out);
    /// Through its first batch, if it does not have to wait.
    void advance(Track& track, Slice& out);
    void send(Track& track, Time time);
    /// Each returns the earliest time that the event may have, or nothing if it has to wait.
    [[nodiscard]] std::optional<Time> receive(Track& track, Time time);
    [[nodiscard]] std::optional<Time> take_part(Track& track, const Event& event, Detail& detail);
    /// Counts the track in, unless it has been. `begin` is the time in the trace.
    void join(Track& track, const Participation& part, bool is_root, Time begin);
    void jump(Track& track, Time from, Time to);
    void store_earlier_jumps();
    /// The time that a settled event has got.
    [[nodiscard]] Time time_of(const Track& track, const EventPlace& event);
    void wake(Track& track);

    /// Counts in the members of a collective that have begun it and gone on, which may wake the track.
    [[nodiscard]] Awaited awaited_by(const Track& track);
    /// Lets one event go, if those before `overdue` wait in a circle.
    bool break_cycle(Time overdue);

    const Evidence* evidence_;
    CollectiveRules rules_;
    Senders messages_;
    const MatchedMessage* next_message_;
    StreamPointer stream_;
    /// Of the latest event that has been read.
    Time now_ = earliest_time;
    std::map<Location, Track> tracks_;
    std::deque<Track*> ready_;
    std::uint64_t visits_ = 0;
    bool has_ended_ = false;
    Claim claim_;
    Store store_;
    /// For the jumps that tracks have before their latest.
    Claim jump_claim_;
    std::uint64_t earlier_jumps_ = 0;
    PagedMap<JumpEnd, Jump> stored_jumps_;
    std::map<InstanceKey, Instance> instances_;
};

}  // namespace muster::trace::sync
