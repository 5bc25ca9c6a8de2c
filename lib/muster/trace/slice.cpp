#include <muster/trace/slice.hpp>

#include <algorithm>
#include <bit>
#include <numeric>

namespace muster::trace {
namespace {

// Stable, on the bits from `low` up to `high`.
void radix_sort(Buffer<std::uint64_t>& keys, unsigned low, unsigned high) {
    constexpr unsigned widest_digit = 11;
    const unsigned passes = (high - low + widest_digit - 1) / widest_digit;
    Buffer<std::uint64_t> sorted(keys.size());
    for (unsigned pass = 0; pass < passes; ++pass) {
        const unsigned digit_bits = (high - low + passes - 1) / passes;
        const unsigned shift = low + pass * digit_bits;
        const std::uint64_t mask = (std::uint64_t{1} << digit_bits) - 1;
        std::array<std::uint32_t, 1U << widest_digit> starts{};
        for (const std::uint64_t key : keys) {
            ++starts[key >> shift & mask];
        }
        std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::uint32_t{0});
        std::uint64_t* const out = sorted.data();
        for (const std::uint64_t key : keys) {
            out[starts[key >> shift & mask]++] = key;
        }
        keys.swap(sorted);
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
    for (Event event : some) {
        if (event.detail_number() != 0) {
            keep_detail(from.detail(event), from.attributes(event));
            event.packed = Event::pack(event.kind(), details.size());
        }
        *out++ = event;
    }
    extend_run(location, some.size());
}

// The runs are in location order already, so a stable sort by time alone gives the total order.
Buffer<Position> time_order(const Slice& slice) {
    Buffer<Position> stored(slice.events.size());
    for (std::uint32_t run = 0; run < slice.runs.size(); ++run) {
        for (std::uint32_t event = slice.runs[run].begin; event < slice.runs[run].end; ++event) {
            stored[event] = {.event = event, .run = run};
        }
    }
    if (slice.runs.size() < 2) {
        return stored;
    }
    const Time first = slice.first_time();
    const auto index_bits = static_cast<unsigned>(std::bit_width(stored.size()));
    const auto time_bits = static_cast<unsigned>(std::bit_width(distance(first, slice.last_time())));
    if (index_bits + time_bits > 64) {
        std::ranges::stable_sort(stored, {}, [&](Position at) { return slice.events[at.event].time; });
        return stored;
    }
    Buffer<std::uint64_t> keys(stored.size());
    for (std::size_t event = 0; event < keys.size(); ++event) {
        keys[event] = distance(first, slice.events[event].time) << index_bits | event;
    }
    radix_sort(keys, index_bits, index_bits + time_bits);
    Buffer<Position> order(stored.size());
    for (std::size_t place = 0; place < order.size(); ++place) {
        order[place] = stored[keys[place] & ((std::uint64_t{1} << index_bits) - 1)];
    }
    return order;
}

Slice gather(std::vector<Piece> pieces) {
    std::ranges::stable_sort(pieces, {}, [](const Piece& piece) { return piece.location.key(); });
    std::size_t events = 0;
    std::size_t details = 0;
    for (const Piece& piece : pieces) {
        events += piece.events.size();
        details += piece.events.size() * piece.slice->details.size() / piece.slice->events.size() + 1;
    }
    Slice slice;
    slice.events.reserve(events);
    slice.details.reserve(details + details / 8);
    for (const Piece& piece : pieces) {
        slice.add(piece.location, *piece.slice, piece.events);
    }
    for (const Run& run : slice.runs) {
        const std::span<Event> own(slice.events.data() + run.begin, slice.events.data() + run.end);
        if (!std::ranges::is_sorted(own, {}, &Event::time)) {
            std::ranges::stable_sort(own, {}, &Event::time);
        }
    }
    return slice;
}

void append_pieces(std::vector<Piece>& pieces, const Slice& slice) {
    for (const Run& run : slice.runs) {
        pieces.push_back({.location = run.location, .slice = &slice, .events = slice.events_of(run)});
    }
}

}  // namespace muster::trace
