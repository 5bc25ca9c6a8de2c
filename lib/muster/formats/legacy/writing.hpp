#pragma once

// What the sinks of the legacy formats have in common.

#include <muster/base/parallel.hpp>
#include <muster/formats/legacy/omissions.hpp>

namespace muster::formats::legacy {

constexpr Loss other_threads{.what = "events of threads other than 0"};

/// Sorts `slice` now. The result calls `write` for each of its events, in the total order.
template <class Write>
[[nodiscard]] Commit in_time_order(std::shared_ptr<const trace::Slice> slice, Write write) {
    auto order = std::make_shared<const Buffer<trace::Position>>(time_order(*slice));
    return [slice = std::move(slice), order = std::move(order), write] {
        for (const trace::Position at : *order) {
            const trace::Event& event = slice->events[at.event];
            write(Occurrence{slice->runs[at.run].location, event.time, event.kind(), event.name, slice->detail(event),
                             slice->attributes(event)});
        }
    };
}

/// The event's time as the nearest double. It is a loss if that reads back as another nanosecond.
[[nodiscard]] double seconds_of(const Occurrence& event, Omissions& omissions);

/// The event's size in 32 bits. It is a loss if it needs more.
[[nodiscard]] std::int32_t size_of(const Occurrence& event, Omissions& omissions);

/// As much of `text` as a C string in a field of `size` bytes holds, without half a character at its end.
[[nodiscard]] std::string_view fitted(std::string_view text, std::size_t size);

/// Viewers want a colour for every state. These are X11 names.
[[nodiscard]] std::string_view default_colour(std::size_t number);

}  // namespace muster::formats::legacy
