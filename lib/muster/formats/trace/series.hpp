#pragma once

#include <muster/formats/trace/paged_map.hpp>
#include <muster/trace/event.hpp>

namespace muster::formats {

/// What one rank numbers together: its sends on a channel, its receives on one, or its collectives on a communicator.
struct Series {
    std::uint64_t rank_and_communicator;
    std::uint64_t peer_and_tag;

    [[nodiscard]] static Series of(trace::Rank rank, trace::Kind kind, const trace::Detail& detail) {
        constexpr trace::Rank no_peer = trace::unknown - 1;
        const auto both = [](auto high, auto low) {
            return std::uint64_t{static_cast<std::uint32_t>(high)} << 32U | static_cast<std::uint32_t>(low);
        };
        return {both(2 * static_cast<std::uint32_t>(rank) + (kind == trace::Kind::recv ? 1 : 0), detail.communicator),
                is_message(kind) ? both(detail.peer, detail.tag) : both(no_peer, 0)};
    }

    auto operator<=>(const Series&) const = default;
};

/// The next number of each series. With a tag for each message, there are as many series as messages.
using SeriesCounters = PagedMap<Series, std::uint64_t>;

}  // namespace muster::formats
