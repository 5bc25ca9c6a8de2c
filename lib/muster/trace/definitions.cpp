#include <muster/trace/event.hpp>

#include <algorithm>

namespace muster::trace {

std::vector<Rank> ranks_of(const Definitions& definitions) {
    std::vector<Rank> ranks;
    ranks.reserve(definitions.locations.size());
    for (const LocationInfo& info : definitions.locations) {
        ranks.push_back(info.location.rank);
    }
    std::ranges::sort(ranks);
    ranks.erase(std::unique(ranks.begin(), ranks.end()), ranks.end());
    return ranks;
}

}  // namespace muster::trace
