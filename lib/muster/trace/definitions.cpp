#include <muster/trace/definitions.hpp>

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

void leave_members_to_lowest(Communicator& communicator, Rank own) {
    constexpr std::size_t most_regular_ranges = 4;
    if (communicator.members.ranges().size() + communicator.remote.ranges().size() > most_regular_ranges &&
        communicator.members.lowest() != own) {
        communicator.members = communicator.remote = {};
    }
}

}  // namespace muster::trace
