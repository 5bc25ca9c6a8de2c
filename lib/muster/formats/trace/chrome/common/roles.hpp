#pragma once

// What the source and the sink agree on. muster-chrome(7) describes it.

#include <muster/formats/trace/chrome/common/fields.hpp>
#include <muster/formats/trace/viewer/binding.hpp>

#include <array>
#include <string_view>

namespace muster::formats::chrome {

/// By `FlowPhase`.
constexpr std::string_view flow_phases = "stf";

inline bool binds_to_next(ByteView attributes) {
    return viewer::FlowHints::of(attributes).binding == viewer::Binding::next;
}

/// Turns a flow's id into the "bind_id" that we write, and back. Perfetto takes a small one for that of another flow.
constexpr std::uint64_t bind_id_mask = std::uint64_t{1} << 62U;

/// Values of an entry's field "muster", beside the names of kinds.
namespace role {

/// A closed state has a number there: where its leave stands among the events of that time.
constexpr bool is_state(std::string_view role) { return !role.empty() && role[0] >= '0' && role[0] <= '9'; }

/// Only there for viewers.
constexpr std::string_view arrow = "arrow";
/// Metadata that ties a track to a rank and a thread.
constexpr std::string_view location = "location";
/// By `CounterType`.
constexpr std::array<std::string_view, 3> counters{"int64", "uint64", "float64"};

}  // namespace role
}  // namespace muster::formats::chrome
