#pragma once

// Reading a trace: slices of events, streams of slices, and the trace that makes them.

#include <muster/trace/event.hpp>

namespace muster::trace {

/// Consecutive events of a slice that have one location.
struct Run {
    Location location;
    std::uint32_t begin;
    std::uint32_t end;
};

/// A batch of events, stored location by location. It is *grouped* if each location has one run, the runs ascend by
/// location, and the times in each ascend. The slices of a `Stream` are grouped; `time_order` interleaves their runs.
struct MUSTER_API Slice {
    static constexpr Detail no_detail{};

    Buffer<Run> runs;
    Buffer<Event> events;
    Buffer<Detail> details;
    Bytes attribute_bytes;

    [[nodiscard]] bool empty() const { return events.empty(); }
    [[nodiscard]] std::span<const Event> events_of(const Run& run) const {
        return {events.data() + run.begin, events.data() + run.end};
    }
    [[nodiscard]] const Detail& detail(const Event& event) const {
        return event.detail_number() == 0 ? no_detail : details[event.detail_number() - 1];
    }
    [[nodiscard]] ByteView attributes(const Event& event) const {
        const Detail& found = detail(event);
        return {attribute_bytes.data() + found.attributes_offset, found.attributes_size};
    }
    /// Of a grouped slice that is not empty.
    [[nodiscard]] Time first_time() const;
    [[nodiscard]] Time last_time() const;
    [[nodiscard]] std::size_t size_in_bytes() const;

    void clear();
    /// The `add` calls append to the last run if it has this location, and otherwise start one.
    void add(Location location, Time time, Kind kind, NameId name) {
        events.push_back({.time = time, .name = name, .packed = Event::pack(kind)});
        extend_run(location, 1);
    }
    void add(Location location, Time time, Kind kind, NameId name, const Detail& detail, ByteView attributes = {});
    /// Copies events of another slice.
    void add(Location location, const Slice& from, std::span<const Event> some);
    void add(Location location, const Slice& from, const Event& event) { add(location, from, {&event, 1}); }

private:
    void extend_run(Location location, std::size_t added) {
        const auto end = static_cast<std::uint32_t>(events.size());
        if (runs.empty() || runs.back().location != location) {
            runs.push_back({.location = location, .begin = static_cast<std::uint32_t>(end - added), .end = end});
        }
        runs.back().end = end;
    }
    void keep_detail(const Detail& detail, ByteView attributes);
};

using SlicePointer = std::shared_ptr<Slice>;

struct Position {
    std::uint32_t event;
    std::uint32_t run;
};

/// A grouped slice's events in the total order: by time, then location, then the location's own order.
[[nodiscard]] MUSTER_API Buffer<Position> time_order(const Slice& slice);

/// Makes a slice, which may be empty. Call it once, on any thread, while its stream lives.
using SliceTask = std::function<SlicePointer()>;

/// Events in the total order, a grouped slice at a time: all of one slice come before all of the next.
/// Use each stream from one thread at a time.
class MUSTER_API Stream {
public:
    virtual ~Stream() = default;

    /// An empty task at a clean end. Damage throws, here or in the task; it is never reported as the end.
    [[nodiscard]] virtual SliceTask next() = 0;
    /// About how much memory a slice takes.
    [[nodiscard]] virtual std::size_t slice_bytes() const = 0;
};

using StreamPointer = std::unique_ptr<Stream>;

/// Where a stream's events go: a writer of some format, a printer, a sum.
class MUSTER_API Sink {
public:
    virtual ~Sink() = default;

    /// Does what it can for a slice that is not empty, on any thread and beside other slices. The result is called
    /// in the order of the slices.
    [[nodiscard]] virtual Commit prepare(SlicePointer slice) = 0;
    /// After the last commit.
    virtual void finish() = 0;
};

/// Passes all of `stream` to `sink`, on all threads, and finishes the sink. `events`, if known, scales the progress.
/// Returns how many there were.
MUSTER_API std::uint64_t pump(const Context& context, Stream& stream, Sink& sink, std::uint64_t events = 0);

/// Calls `visit` for each slice that is not empty, in order, while other threads make the next ones.
MUSTER_API void for_each_slice(const Context& context, Stream& stream, const std::function<void(const Slice&)>& visit,
                               std::uint64_t events = 0);

/// How many events there are, and from when to when.
struct Extent {
    std::uint64_t events = 0;
    Time first = latest_time;
    Time last = earliest_time;

    void include(const Extent& other) {
        events += other.events;
        first = std::min(first, other.first);
        last = std::max(last, other.last);
    }
    bool operator==(const Extent&) const = default;
};

/// What is known of events without reading them.
struct MUSTER_API Summary {
    struct OfLocation {
        Location location;
        Extent extent;
        bool operator==(const OfLocation&) const = default;
    };

    std::array<std::uint64_t, kind_names.size()> kinds{};
    /// Those with events, in ascending order.
    std::vector<OfLocation> locations;

    [[nodiscard]] Extent total() const;
    void include(const Summary& other);
    bool operator==(const Summary&) const = default;
};

/// A choice of ranks.
class MUSTER_API RankSet {
public:
    /// Both ends included.
    struct Interval {
        Rank first;
        Rank last;
    };

    /// Every rank.
    RankSet() = default;
    /// In any order, and they may overlap.
    explicit RankSet(std::vector<Interval> intervals);
    [[nodiscard]] static RankSet only(Rank rank) { return RankSet({{.first = rank, .last = rank}}); }

    [[nodiscard]] bool is_all() const { return all_; }
    [[nodiscard]] bool contains(Rank rank) const;
    /// Ascending and apart. Empty for every rank.
    [[nodiscard]] const std::vector<Interval>& intervals() const { return intervals_; }

private:
    bool all_ = true;
    std::vector<Interval> intervals_;
};

/// The events that a reader needs. It may get more, but what can be skipped is.
struct Window {
    /// It has no use for events of other kinds or names. Not looked at `with_open_states`.
    struct Only {
        /// A bit for each `Kind`.
        std::uint8_t kinds = UINT8_MAX;
        /// Unset: all. It may be called on any thread, while the stream lives.
        std::function<bool(NameId)> names;

        [[nodiscard]] bool is_all() const { return kinds == UINT8_MAX && !names; }
    };

    /// Both ends included.
    Time first = earliest_time;
    Time last = latest_time;
    RankSet ranks;
    /// Also enough of the earlier events that replaying them gives the states that are open at `first`.
    bool with_open_states = false;
    Only only;

    [[nodiscard]] bool is_everything() const { return first == earliest_time && last == latest_time && ranks.is_all(); }
};

class Parts;

/// Any number of inputs, seen as one trace in the total order. `formats::open_trace` makes one from files. Copies are
/// cheap, and share the open inputs, which stay open while any copy or any stream of theirs lives.
class MUSTER_API Trace {
public:
    [[nodiscard]] const Context& context() const;
    /// Names are sorted by text, communicators by key, and locations by rank and thread.
    [[nodiscard]] const Definitions& definitions() const;
    /// Missing only for a pipe that is read as it comes, which can be read once.
    [[nodiscard]] const std::optional<Summary>& summary() const;
    /// 0 if unknown.
    [[nodiscard]] std::uint64_t event_count() const;
    /// The inputs' formats, joined with "+".
    [[nodiscard]] const std::string& format() const;
    /// Whether `read` finds any window without reading all that comes before it.
    [[nodiscard]] bool is_seekable() const;

    /// All the events of `window`, and perhaps others.
    [[nodiscard]] StreamPointer read(const Window& window = {}) const;

    // For muster's own use.
    explicit Trace(std::shared_ptr<Parts> parts) : parts_(std::move(parts)) {}
    [[nodiscard]] Parts& parts() const { return *parts_; }

private:
    std::shared_ptr<Parts> parts_;
};

}  // namespace muster::trace
