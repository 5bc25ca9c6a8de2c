#pragma once

#include <muster/base/wide.hpp>
#include <muster/trace/query/filter.hpp>
#include <muster/trace/trace.hpp>

#include <map>

namespace muster::trace {

/// Sums that no trace can overflow. Times are nanoseconds.
using Total = UnsignedWide;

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
