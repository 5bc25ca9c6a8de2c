#pragma once

#include <muster/base/threads/parallel.hpp>
#include <muster/trace/slice.hpp>

#include <functional>
#include <memory>

namespace muster::trace {

/// What a slice is reckoned to take for each event, where nothing better is known.
constexpr std::size_t typical_event_bytes = 32;

/// For a slice that has been made already.
[[nodiscard]] MUSTER_INTERNAL SliceTask ready(SlicePointer slice);
/// A stream of that slice alone.
[[nodiscard]] StreamPointer stream_of(SlicePointer slice);

/// Lets `change` edit each slice, within its task. The result must keep the stream's order.
[[nodiscard]] MUSTER_INTERNAL StreamPointer transform(StreamPointer stream, std::function<void(Slice&)> change);

}  // namespace muster::trace
