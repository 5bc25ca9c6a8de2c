#include <muster/trace/summary.hpp>

#include <algorithm>

namespace muster::trace {

Extent Summary::total() const {
    Extent total;
    for (const OfLocation& entry : locations) {
        total.include(entry.extent);
    }
    return total;
}

void Summary::include(const Summary& other) {
    for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
        kinds[kind] += other.kinds[kind];
    }
    const std::size_t known = locations.size();
    std::size_t at = 0;
    for (const OfLocation& entry : other.locations) {
        if (at < known && locations[at].location < entry.location) {
            const auto rest = std::span(locations).subspan(at, known - at);
            at += std::ranges::lower_bound(rest, entry.location, {}, &OfLocation::location) - rest.begin();
        }
        if (at < known && locations[at].location == entry.location) {
            locations[at++].extent.include(entry.extent);
        } else {
            locations.push_back(entry);
        }
    }
    if (known > 0 && locations.size() > known && locations[known].location < locations[known - 1].location) {
        std::ranges::inplace_merge(locations, locations.begin() + static_cast<std::ptrdiff_t>(known), {},
                                   &OfLocation::location);
    }
}

Summary shifted_summary(Summary summary, Time offset) {
    for (auto& [location, extent] : summary.locations) {
        extent.first = shifted_time(extent.first, offset);
        extent.last = shifted_time(extent.last, offset);
    }
    return summary;
}

Summary summarise(const Slice& slice) {
    Summary summary;
    summary.locations.reserve(slice.runs.size());
    for (const Run& run : slice.runs) {
        const std::span<const Event> events = slice.events_of(run);
        summary.locations.push_back(
            {.location = run.location,
             .extent = {.events = events.size(), .first = events.front().time, .last = events.back().time}});
    }
    // Eight one-byte counters in a register, emptied before any can overflow.
    constexpr std::size_t stretch = 255;
    for (std::span<const Event> rest = slice.events; !rest.empty();
         rest = rest.subspan(std::min(rest.size(), stretch))) {
        std::uint64_t counts = 0;
        for (const Event& event : rest.first(std::min(rest.size(), stretch))) {
            counts += std::uint64_t{1} << (8U * static_cast<unsigned>(event.kind()));
        }
        for (std::uint64_t& total : summary.kinds) {
            total += counts & 0xFFU;
            counts >>= 8U;
        }
    }
    return summary;
}

}  // namespace muster::trace
