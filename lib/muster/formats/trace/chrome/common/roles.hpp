#pragma once

// What the source and the sink agree on. muster-chrome(7) describes it.

#include <muster/formats/trace/chrome/common/fields.hpp>

#include <array>
#include <string_view>

namespace muster::formats::chrome {

/// By `FlowPhase`.
constexpr std::string_view flow_phases = "stf";

/// The attribute of a flow's end that binds to the next slice, and not to the one around it.
constexpr std::string_view binding_key = "bp";
constexpr std::string_view next_slice = "next";

inline bool binds_to_next(ByteView attributes) { return Fields(attributes).text(binding_key) == next_slice; }

/// Values of an entry's field "muster", beside the names of the kinds that the format lacks.
namespace role {

/// Only there for viewers.
constexpr std::string_view arrow = "arrow";
/// Metadata that ties a track to a rank and a thread.
constexpr std::string_view location = "location";
/// By `CounterType`.
constexpr std::array<std::string_view, 3> counters{"int64", "uint64", "float64"};

}  // namespace role
}  // namespace muster::formats::chrome
