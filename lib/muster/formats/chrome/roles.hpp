#pragma once

// What the source and the sink agree on. muster-chrome(7) describes it.

#include <array>
#include <string_view>

namespace muster::formats::chrome {

/// By `FlowPhase`.
constexpr std::string_view flow_phases = "stf";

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
