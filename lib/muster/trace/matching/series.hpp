#pragma once

#include <muster/base/memory/paged_map.hpp>
#include <muster/trace/event.hpp>

namespace muster::trace {

/// What one rank numbers together: its sends on a channel, its receives on one, or its collectives on a communicator.
struct Series {
    std::uint64_t rank_and_communicator;
    std::uint64_t peer_and_tag;

    [[nodiscard]] static Series of(Rank rank, Kind kind, const Detail& detail) {
        constexpr Rank no_peer = unknown - 1;
        const auto both = [](auto high, auto low) {
            return std::uint64_t{static_cast<std::uint32_t>(high)} << 32U | static_cast<std::uint32_t>(low);
        };
        return {both(2 * static_cast<std::uint32_t>(rank) + (kind == Kind::recv ? 1 : 0), detail.communicator),
                is_message(kind) ? both(detail.peer, detail.tag) : both(no_peer, 0)};
    }

    auto operator<=>(const Series&) const = default;
};

/// The next number of each series. With a tag for each message, there are as many series as messages.
using SeriesCounters = PagedMap<Series, std::uint64_t>;

/// Gives `detail` the `next` number of its series if it is `unnumbered`, and otherwise counts on from its number.
inline void take_number(std::uint64_t& next, Detail& detail) {
    detail.number = detail.number == unnumbered ? next : detail.number;
    next = std::max(next, detail.number + 1);
}

}  // namespace muster::trace
