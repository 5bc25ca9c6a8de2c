#pragma once

// Questions about a trace: which events, states and messages lie around a time, a part of it, and its sums.

#include <muster/trace/trace.hpp>

#include <algorithm>
#include <map>

namespace muster::trace {

/// A choice of events.
struct MUSTER_API Filter {
    static constexpr std::uint8_t all_kinds = 0xFF;

    Window window;
    /// A flag for each of the trace's names. Empty: all.
    std::vector<bool> names;
    /// A bit for each `Kind`.
    std::uint8_t kinds = all_kinds;
    /// Only the enters and leaves of states that have so many others open around them.
    std::optional<std::size_t> depth;
    /// Only these, in ascending order.
    std::optional<std::vector<Location>> threads;

    [[nodiscard]] bool admits(Location location) const {
        return window.ranks.contains(location.rank) && (!threads || std::ranges::binary_search(*threads, location));
    }
    [[nodiscard]] bool admits(NameId name) const { return names.empty() || names[name]; }
    [[nodiscard]] bool admits(const Event& event) const {
        return (kinds >> static_cast<unsigned>(event.kind()) & 1U) != 0 && admits(event.name);
    }
    [[nodiscard]] bool is_everything() const {
        return window.is_everything() && names.empty() && kinds == all_kinds && !depth && !threads;
    }
    /// Removes the other events from a grouped slice. It knows nothing of `depth`.
    void apply(Slice& slice) const;
};

/// Flags the names that are one of `globs`, or else match one. A glob that finds nothing draws a note.
[[nodiscard]] MUSTER_API std::vector<bool> names_matching(const Context& context, const Definitions& definitions,
                                                          std::span<const std::string> globs);

/// Reads windows of a trace, again and again. A trace that would have to be read from its start each time is copied
/// to a native scratch file when the second window is asked for. From one thread at a time.
class MUSTER_API Seeker {
public:
    explicit Seeker(Trace trace);
    Seeker(Seeker&&) noexcept;
    Seeker& operator=(Seeker&&) noexcept;
    ~Seeker();

    [[nodiscard]] const Trace& trace() const;
    /// As `Trace::read`.
    [[nodiscard]] StreamPointer read(const Window& window);

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// One event, apart from its slice.
struct EventRow {
    Time time = 0;
    Location location;
    Kind kind = Kind::instant;
    NameId name = 0;
    Detail detail;
    Bytes attributes;
};

/// An enter and its leave.
struct StateRow {
    Time start = 0;
    /// Unset if it has no leave, and so lasts until the trace ends.
    std::optional<Time> end;
    Location location;
    /// How many states were open around it at its start; or at the time asked about, if it began before that.
    std::size_t depth = 0;
    NameId name = 0;
    /// The enter's.
    Bytes attributes;
};

enum class Ends : bool { left_unset, found };

/// The states with enter <= `time` < leave, by location and outermost first. The filter judges their enters.
[[nodiscard]] MUSTER_API std::vector<StateRow> states_at(Seeker& seeker, const Filter& filter, Time time, Ends ends);

/// A send and its receive.
struct MessageRow {
    Time sent = 0;
    Time received = 0;
    MessageKey key;
    /// The sender's count, or else the receiver's.
    std::int64_t bytes = unknown;
};

struct Search {
    enum class Side : bool { before, after };

    /// `before` leaves out `time`, and `after` includes it. A state lies at its start, and a message at its later end.
    Side side = Side::after;
    Time time = 0;
    std::uint64_t count = 1;
    /// So many for each rank, rank by rank. A message counts for both of its ranks.
    bool each_rank = false;
};

/// Each visits the rows that it finds in ascending order. A search `after` for all ranks together does so as it goes.
/// The others collect their rows first, in `Context::tmpdir` if the budget has no room for them.
MUSTER_API void find_events(Seeker& seeker, const Filter& filter, const Search& search,
                            const std::function<void(const EventRow&)>& visit);
MUSTER_API void find_states(Seeker& seeker, const Filter& filter, const Search& search, std::uint64_t least_duration,
                            const std::function<void(const StateRow&)>& visit);
MUSTER_API void find_messages(Seeker& seeker, const Filter& filter, const Search& search,
                              const std::function<void(const MessageRow&)>& visit);

/// The events that `filter` admits, as they are. Its `depth` is not looked at.
[[nodiscard]] MUSTER_API StreamPointer select_events(const Trace& trace, const Filter& filter);

/// The same as a trace that stands alone: a state that crosses an edge of the window gets an enter at its first time,
/// or a leave just after its last. A window with an edge needs a trace with a summary.
[[nodiscard]] MUSTER_API StreamPointer extract(const Trace& trace, const Filter& filter);

/// Sums that no trace can overflow. Times are nanoseconds.
__extension__ using Total = unsigned __int128;

struct NameStatistics {
    /// States, and other events than enters and leaves.
    std::uint64_t calls = 0;
    std::uint64_t events = 0;
    /// The sum of the states' durations, and of the times for which one of them was the innermost.
    Total inclusive = 0;
    Total exclusive = 0;
    std::uint64_t shortest = UINT64_MAX;
    std::uint64_t longest = 0;
    /// The highest exclusive time on one rank over the mean of all ranks, and that rank.
    double imbalance = 0;
    Rank busiest = unknown;
};

struct Traffic {
    std::uint64_t sent = 0;
    std::uint64_t received = 0;
    Total bytes_sent = 0;
    Total bytes_received = 0;
    /// Sends and receives that lack their partner.
    std::uint64_t unmatched = 0;
    /// Pairs that were received before they were sent.
    std::uint64_t backward = 0;

    void include(const Traffic& other);
};

struct RankStatistics {
    std::uint64_t events = 0;
    std::uint64_t calls = 0;
    /// The exclusive time of the names chosen, over all its threads.
    Total time = 0;
    /// A backward message counts for its receiver.
    Traffic traffic;
};

/// What a filter lets be counted. A number for anything else is 0, and means nothing.
struct Scope {
    bool states = true;
    /// Other events than enters and leaves.
    bool events = true;
    bool sends = true;
    bool receives = true;
    RankSet ranks;
};

struct Statistics {
    /// By the trace's ids.
    std::vector<NameStatistics> names;
    std::map<Rank, RankStatistics> ranks;
    /// By sender and receiver, either of which may be `unknown`.
    std::map<std::pair<Rank, Rank>, Traffic> pairs;
    Traffic traffic;
    std::uint64_t events = 0;
    std::uint64_t matched = 0;
    /// Leaves that closed nothing, and states that ended with the trace.
    std::uint64_t stray_leaves = 0;
    std::uint64_t unclosed = 0;
    Scope scope;
};

/// Of what `extract` gives for the filter's window. Its names and kinds choose what is counted; states of other names
/// still take their time from those around them. An end whose peer is not among its ranks is not `unmatched`.
[[nodiscard]] MUSTER_API Statistics measure(const Trace& trace, const Filter& filter);

}  // namespace muster::trace
