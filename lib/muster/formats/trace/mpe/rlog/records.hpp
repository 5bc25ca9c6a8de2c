#pragma once

// The structures that RLOG and IRLOG share. muster-trace-formats(7) says what they become.

#include <muster/formats/trace/mpe/fields.hpp>
#include <muster/trace/event.hpp>

namespace muster::formats::rlog {

using mpe::Fields;

enum class Section : std::int32_t { header, states, arrows, events };

/// Before each section of an RLOG and each record of an IRLOG: a type and a length.
constexpr std::size_t prefix_size = 8;
constexpr std::size_t header_size = 8;
constexpr std::size_t state_size = 72;
constexpr std::size_t event_size = 32;
constexpr std::size_t arrow_size = 40;
constexpr std::size_t colour_size = 24;
constexpr std::size_t name_size = 40;

/// What RLOG calls an event: one whole state.
struct Interval {
    trace::Time start;
    trace::Time end;
    std::int32_t id;
    std::int32_t level;
};

inline Interval interval_of(const Fields& event) {
    const Interval interval{
        .start = event.time_at(16), .end = event.time_at(24), .id = event.integer(4), .level = event.integer(12)};
    if (interval.end < interval.start) [[unlikely]] {
        malformed("a state starts at {} and ends before that, at {}", event.at<double>(16), event.at<double>(24));
    }
    return interval;
}

/// Of a state record.
[[nodiscard]] trace::Name name_of(const Fields& state);

/// The "R G B" of "#rrggbb", or of an X11 colour that is in common use. Nothing for any other.
[[nodiscard]] std::optional<std::string> rgb_text(std::string_view colour);

/// Whether the file is big-endian, if its first type and length are these in either byte order.
[[nodiscard]] std::optional<bool> byte_order(ByteView head, std::int32_t type, std::int32_t length);

}  // namespace muster::formats::rlog
