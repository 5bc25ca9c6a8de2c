#pragma once

#include <muster/formats/trace/mpe/rlog/log.hpp>

namespace muster::formats::rlog {

/// From an event id to its name.
using NameIds = std::unordered_map<std::int32_t, trace::NameId>;

/// The enters and leaves of one rank's states that reach into `window`, found by a binary search in each chain.
/// The first three arguments must outlive it.
[[nodiscard]] trace::Lane state_lane(const Log& log, const NameIds& names, const RankStates& states,
                                     const trace::Window& window);

}  // namespace muster::formats::rlog
