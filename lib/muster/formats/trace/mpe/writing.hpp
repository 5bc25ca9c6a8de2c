#pragma once

// What the sinks of the legacy formats have in common.

#include <muster/formats/trace/occurrence.hpp>

namespace muster::formats::mpe {

constexpr Omissions::Misfit other_threads{.what = "events of threads other than 0"};

/// The nearest double that reads back as a time.
[[nodiscard]] double seconds_of(trace::Time time);
/// It is a loss if the event's time reads back from its seconds as another nanosecond.
void check_seconds(const Occurrence& event, Omissions& omissions);
/// Both at once.
[[nodiscard]] double seconds_of(const Occurrence& event, Omissions& omissions);

/// The event's size in 32 bits. It is a loss if it needs more.
[[nodiscard]] std::int32_t size_of(const Occurrence& event, Omissions& omissions);

/// As much of `text` as a C string in a field of `size` bytes holds, without half a character at its end.
[[nodiscard]] std::string_view fitted(std::string_view text, std::size_t size);

/// By channel, and then by sequence.
[[nodiscard]] inline bool sorts_before(const trace::MessageKey& a, const trace::MessageKey& b) {
    return std::tie(a.sender, a.receiver, a.tag, a.communicator, a.sequence) <
           std::tie(b.sender, b.receiver, b.tag, b.communicator, b.sequence);
}

/// Viewers want a colour for every state. These are X11 names.
[[nodiscard]] std::string_view default_colour(std::size_t number);

}  // namespace muster::formats::mpe
