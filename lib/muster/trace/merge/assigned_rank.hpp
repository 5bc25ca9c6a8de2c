#pragma once

#include <muster/trace/source.hpp>

namespace muster::trace {

/// How far apart the flow ids of converted profiles lie from rank to rank.
constexpr std::uint64_t flows_of_a_rank = 1'000'000'000'000;

/// Ends the key of a trace's attribute that speaks of ranks by their numbers. `assign_rank` cannot look inside, so it
/// adds ",OLD=NEW" to the key.
constexpr std::string_view by_rank_tag = "@ranks";

/// Gives the one rank of a part with a summary another number. The peers in its events stay as they are.
/// Throws if it has several ranks.
void assign_rank(Part& part, Rank rank);

}  // namespace muster::trace
