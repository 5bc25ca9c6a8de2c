#pragma once

// What the encoder and the decoder of a block of events agree on. muster-trace(5) describes it.

#include <muster/trace/event.hpp>

namespace muster::trace::block {

constexpr std::size_t max_events = std::size_t{1} << 22U;
constexpr std::size_t max_attribute_bytes = std::size_t{1} << 27U;

enum Column : std::uint8_t {
    runs,
    codes,
    names,
    gap_lows,
    gap_highs,
    gap_rests,
    fields,
    numbers,
    attributes,
    // Only a compact block has these.
    gap_widths,
    gap_bits,
    shapes,
    shape_choices,
    integers,
    column_count
};

constexpr std::size_t plain_column_count = gap_widths;

/// An event's code is its kind and these bits.
constexpr std::uint8_t kind_mask = 7;
constexpr std::uint8_t has_attributes = 8;
constexpr std::uint8_t name_is_implied = 16;
constexpr std::uint8_t highest_code = 31;

/// In `gap_highs`: the rest is in `gap_rests`.
constexpr std::uint64_t long_gap = 255;

}  // namespace muster::trace::block
