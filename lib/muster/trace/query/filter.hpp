#pragma once

#include <muster/trace/query/search.hpp>
#include <muster/trace/source.hpp>

#include <span>
#include <string>
#include <vector>

namespace muster::trace {

/// The events of a run that lie in the window's times.
[[nodiscard]] std::span<const Event> events_within(const Slice& slice, const Run& run, const Window& window);

/// From "0-3,8" or "0-14:2". Throws if a rank that is written out is none of `ranks`, which ascend.
[[nodiscard]] MUSTER_INTERNAL RankSet parse_ranks(std::string_view text, std::string_view what,
                                                  std::span<const Rank> ranks);
/// From "send,recv".
[[nodiscard]] MUSTER_INTERNAL std::uint8_t parse_kinds(std::string_view text, std::string_view what);
}  // namespace muster::trace
