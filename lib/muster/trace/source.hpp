#pragma once

// What the reader of a format provides. `Trace` merges any number of these.

#include <muster/base/account.hpp>
#include <muster/trace/event.hpp>
#include <muster/trace/stream.hpp>
#include <muster/trace/summary.hpp>
#include <muster/trace/trace.hpp>

#include <optional>

namespace muster::trace {

/// A stream that has not been opened yet, and what a merge needs to know to plan for it.
struct Lane {
    /// No event lies outside these.
    Time first = earliest_time;
    Time last = latest_time;
    /// What the open stream and one slice take, when slices are as small as it can make them.
    std::size_t memory = 0;
    /// Its slices are fit to be written as they are.
    bool has_large_slices = false;
    /// Called once. Slices should have about `events` events, if the stream has a choice.
    std::function<StreamPointer(std::size_t events)> open;

    /// The fewest events that `open` is asked for.
    static constexpr std::size_t least_events = 256;
};

class MUSTER_INTERNAL Source {
public:
    virtual ~Source() = default;

    /// Together the lanes hold the window's events. Where two have events of one location at one time, those of the
    /// earlier lane come first. The source outlives its lanes and their streams.
    [[nodiscard]] virtual std::vector<Lane> lanes(const Window& window) = 0;
};

/// One input after its survey.
struct Part {
    /// For messages.
    std::string name;
    std::string format;
    /// The ids in the source's events refer to these.
    Definitions definitions;
    /// Exact. Missing only for a pipe that is read as it comes.
    std::optional<Summary> summary;
    /// Someone has merged it, and was told of missing ranks then.
    bool is_merged = false;
    /// It is a rank's own log, and its writer was told the job's size. So every other rank has a log too.
    bool states_job = false;
    /// Its source finds a window, and the states open in it, without reading all that comes before.
    bool is_seekable = false;
    /// Some of its messages or collectives are `unnumbered`. They are counted in the total order, across all parts.
    bool needs_numbering = false;
    /// Its format's sink writes another kind of file than this one, so it cannot be rewritten in place.
    bool is_read_only = false;
    /// Of all else that the file holds.
    Account account;
    std::unique_ptr<Source> source;
};

/// Takes the parts that a format's reader makes, one at a time.
using AddPart = std::function<void(Part)>;

}  // namespace muster::trace
