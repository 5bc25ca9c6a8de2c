#pragma once

#include <muster/trace/source.hpp>

namespace muster::trace {

/// How far apart the flow ids of converted profiles lie from rank to rank.
constexpr std::uint64_t flows_of_a_rank = 1'000'000'000'000;

/// Gives the one rank of a part with a summary another number. The peers in its events stay as they are.
/// Throws if it has several ranks.
void assign_rank(Part& part, Rank rank);

}  // namespace muster::trace
