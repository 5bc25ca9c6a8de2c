#include <muster/trace/slice.hpp>

#include <muster/trace/stable_order.hpp>

#include <algorithm>
#include <cstring>

namespace muster::trace {
namespace {

void sort_by_location(std::vector<Segment>& segments) {
    if (std::ranges::is_sorted(segments, {}, [](const Segment& segment) { return segment.location.key(); })) {
        return;
    }
    const std::uint64_t threads = std::uint64_t{1} + std::ranges::max(segments, {}, [](const Segment& segment) {
                                                         return segment.location.thread;
                                                     }).location.thread;
    Buffer<std::uint64_t> keys;
    for (const Segment& segment : segments) {
        keys.push_back(static_cast<std::uint64_t>(segment.location.rank) * threads + segment.location.thread);
    }
    std::vector<Segment> sorted;
    sorted.reserve(segments.size());
    for (const std::uint64_t position : stable_order(std::move(keys))) {
        sorted.push_back(segments[position]);
    }
    segments = std::move(sorted);
}

// Which events have details is hard to predict, so this does not branch on it. False if they do not follow one another.
bool copy_with_consecutive_details(const Slice& from, std::span<const Event> some, Event* out,
                                   Buffer<Detail>& details) {
    const auto with_detail = std::ranges::find_if(some, [](const Event& event) { return event.detail_number() != 0; });
    const std::uint32_t first = with_detail == some.end() ? 1 : with_detail->detail_number();
    const std::uint32_t change = (static_cast<std::uint32_t>(details.size()) + 1 - first) << Event::kind_bits;
    std::uint32_t next = first;
    std::uint32_t strays = 0;
    for (Event event : some) {
        const std::uint32_t mask = 0U - static_cast<std::uint32_t>(event.detail_number() != 0);
        strays |= (event.detail_number() ^ next) & mask;
        next -= mask;
        event.packed += change & mask;
        *out++ = event;
    }
    if (strays == 0) {
        details.append({from.details.data() + (first - 1), next - first});
    }
    return strays == 0;
}

// A short segment is over before the processor sees that it is read in order.
void prefetch(const Segment& segment) {
    constexpr std::size_t in_a_line = 64 / sizeof(Event);
    constexpr std::size_t most_events = 64;
    for (std::size_t event = 0; event < std::min(segment.events.size(), most_events); event += in_a_line) {
        __builtin_prefetch(&segment.events[event]);
    }
}

}  // namespace

Time Slice::first_time() const {
    Time first = latest_time;
    for (const Run& run : runs) {
        first = std::min(first, events[run.begin].time);
    }
    return first;
}

Time Slice::last_time() const {
    Time last = earliest_time;
    for (const Run& run : runs) {
        last = std::max(last, events[run.end - 1].time);
    }
    return last;
}

std::size_t Slice::size_in_bytes() const {
    return runs.size() * sizeof(Run) + events.size() * sizeof(Event) + details.size() * sizeof(Detail) +
           attribute_bytes.size();
}

void Slice::clear() {
    runs.clear();
    events.clear();
    details.clear();
    attribute_bytes.clear();
}

inline void Slice::keep_detail(const Detail& detail, ByteView attributes) {
    Detail& kept = *details.extend(1) = detail;
    kept.attributes_offset = static_cast<std::uint32_t>(attribute_bytes.size());
    kept.attributes_size = static_cast<std::uint32_t>(attributes.size());
    attribute_bytes.append(attributes);
}

void Slice::add(Location location, Time time, Kind kind, NameId name, const Detail& detail, ByteView attributes) {
    add(location, time, kind, name);
    if (kind > Kind::instant || !attributes.empty()) {
        keep_detail(detail, attributes);
        events.back().packed = Event::pack(kind, details.size());
    }
}

void Slice::add(Location location, const Slice& from, std::span<const Event> some) {
    if (some.empty()) {
        return;
    }
    Event* out = events.extend(some.size());
    extend_run(location, some.size());
    if (from.attribute_bytes.empty() && copy_with_consecutive_details(from, some, out, details)) {
        return;
    }
    for (Event event : some) {
        if (event.detail_number() != 0) {
            keep_detail(from.detail(event), from.attributes(event));
            event.packed = Event::pack(event.kind(), details.size());
        }
        *out++ = event;
    }
}

Buffer<Position> stored_order(const Slice& slice) {
    Buffer<Position> stored(slice.events.size());
    for (std::uint32_t run = 0; run < slice.runs.size(); ++run) {
        for (std::uint32_t event = slice.runs[run].begin; event < slice.runs[run].end; ++event) {
            stored[event] = {.event = event, .run = run};
        }
    }
    return stored;
}

// The runs are in location order already, so a stable sort by time alone gives the total order.
Buffer<Position> time_order(const Slice& slice) {
    Buffer<Position> stored = stored_order(slice);
    if (slice.runs.size() < 2) {
        return stored;
    }
    const Time first = slice.first_time();
    Buffer<std::uint64_t> keys(stored.size());
    std::ranges::transform(slice.events, keys.begin(),
                           [first](const Event& event) { return distance(first, event.time); });
    Buffer<Position> order(stored.size());
    std::ranges::transform(stable_order(std::move(keys)), order.begin(),
                           [&](std::uint64_t event) { return stored[event]; });
    return order;
}

void make_room(Slice& slice, std::size_t events, std::size_t details) {
    // Another core has often read this memory last. Between the dies of a large processor, taking it back line by line
    // triples the time of decoding, and taking it all in one sweep costs little.
    const auto claim = [](auto& buffer, std::size_t count) {
        if (count > 0) {
            buffer.reserve(buffer.size() + count);
            std::memset(static_cast<void*>(buffer.end()), 0, count * sizeof *buffer.end());
        }
    };
    claim(slice.events, events);
    claim(slice.details, details);
}

Slice gather(std::vector<Segment> segments) {
    sort_by_location(segments);
    std::size_t events = 0;
    std::size_t details = 0;
    for (const Segment& segment : segments) {
        events += segment.events.size();
        details += segment.events.size() * segment.slice->details.size() / segment.slice->events.size() + 1;
    }
    Slice slice;
    slice.events.reserve(events);
    slice.details.reserve(details + details / 8);
    for (std::size_t at = 0; at < segments.size(); ++at) {
        if (at + 2 < segments.size()) {
            prefetch(segments[at + 2]);
        }
        slice.add(segments[at].location, *segments[at].slice, segments[at].events);
    }
    for (const Run& run : slice.runs) {
        const std::span<Event> own(slice.events.data() + run.begin, slice.events.data() + run.end);
        if (!std::ranges::is_sorted(own, {}, &Event::time)) {
            std::ranges::stable_sort(own, {}, &Event::time);
        }
    }
    return slice;
}

void append_segments(std::vector<Segment>& segments, const Slice& slice) {
    for (const Run& run : slice.runs) {
        segments.push_back({.location = run.location, .slice = &slice, .events = slice.events_of(run)});
    }
}

}  // namespace muster::trace
