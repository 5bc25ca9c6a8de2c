#pragma once

#include <muster/base/buffer.hpp>
#include <muster/trace/event.hpp>

#include <memory>
#include <vector>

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

[[nodiscard]] MUSTER_API Buffer<Position> stored_order(const Slice& slice);
/// A grouped slice's events in the total order: by time, then location, then the location's own order.
[[nodiscard]] MUSTER_API Buffer<Position> time_order(const Slice& slice);

/// Part of a run of some slice.
struct Segment {
    Location location;
    const Slice* slice;
    std::span<const Event> events;
};

/// The grouped slice of all these events. Those with the same time and location keep the order that they have here.
[[nodiscard]] MUSTER_API Slice gather(std::vector<Segment> segments);

/// The runs of `slice`, for `gather`.
MUSTER_API void append_segments(std::vector<Segment>& segments, const Slice& slice);

}  // namespace muster::trace
