#include <muster/trace/sync/collectives.hpp>

#include <muster/base/bytes.hpp>
#include <muster/base/parse.hpp>

#include <algorithm>

namespace muster::trace::sync {

CollectiveRules::CollectiveRules(const Definitions& definitions) {
    const std::vector<Rank> ranks = ranks_of(definitions);
    for (const Communicator& communicator : definitions.communicators) {
        std::size_t present = 0;
        for (const RankList::Range& range : communicator.members.ranges()) {
            const Rank last = range.first + range.stride * (range.count - 1);
            present += std::count_if(std::ranges::lower_bound(ranks, std::min(range.first, last)),
                                     std::ranges::upper_bound(ranks, std::max(range.first, last)), [&](Rank rank) {
                                         return range.stride == 0 || (rank - range.first) % range.stride == 0;
                                     });
        }
        members_.push_back(communicator.key == "world" ? ranks.size() : (communicator.remote.empty() ? present : 0));
    }
    for (const Name& name : definitions.names) {
        const std::string text = lower_case(name.text);
        is_irregular_.push_back(
            std::ranges::any_of(std::array{"gatherv", "scatterv", "toallv", "toallw", "neighbor"},
                                [&](const char* part) { return text.find(part) != std::string::npos; }));
    }
}

std::optional<Participation> CollectiveRules::of(Rank rank, const Event& event, const Detail& detail) const {
    using enum Operation;
    const auto operation = static_cast<Operation>(detail.variant);
    const bool from_root = operation == broadcast || operation == scatter;
    const bool to_root = operation == reduce || operation == gather;
    const bool all_to_all =
        operation == barrier || operation == allreduce || operation == allgather || operation == alltoall;
    if (!(from_root || to_root || all_to_all) || members_[detail.communicator] < 2 || is_irregular_[event.name]) {
        return std::nullopt;
    }
    const bool binds = detail.bytes != 0 || operation == barrier;
    const bool is_root = detail.peer == rank;
    const bool has_begin = detail.lead > 0;
    return Participation{.instance = {detail.communicator, detail.number},
                         .members = members_[detail.communicator],
                         .waits = binds && has_begin && (all_to_all || is_root == to_root),
                         .is_awaited = binds && has_begin && (all_to_all || is_root == from_root),
                         .is_rooted = from_root};
}

Time begin_of(const Event& event, const Detail& detail) {
    return wrapping_subtract(event.time, static_cast<Time>(std::min(detail.lead, distance(earliest_time, event.time))));
}

}  // namespace muster::trace::sync
