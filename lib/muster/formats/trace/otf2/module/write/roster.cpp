#include <muster/formats/trace/otf2/module/write/roster.hpp>

#include <algorithm>
#include <numeric>

namespace muster::formats::otf2 {
namespace {

using trace::Rank;

// Each takes two files.
constexpr std::int64_t most_absent_ranks = 1 << 14;

std::int64_t last_of(const trace::RankList::Range& range) {
    return range.first + std::int64_t{range.stride} * (range.count - 1);
}

std::int64_t ranks_in_job(const trace::Definitions& definitions) {
    std::int64_t count = definitions.job_size;
    for (const trace::Communicator& communicator : definitions.communicators) {
        for (const trace::RankList* list : {&communicator.members, &communicator.remote}) {
            for (const trace::RankList::Range& range : list->ranges()) {
                count = std::max({count, std::int64_t{range.first} + 1, last_of(range) + 1});
            }
        }
    }
    return count;
}

}  // namespace

std::optional<std::uint32_t> Roster::Group::place_of(Rank rank) const {
    const auto found = std::ranges::lower_bound(places, std::pair(rank, 0U));
    return found != places.end() && found->first == rank ? std::optional(found->second) : std::nullopt;
}

Roster::Roster(const trace::Definitions& definitions, std::vector<Rank> present, Rank highest_peer,
               std::shared_ptr<DefinitionQuota> quota)
    : ranks_(std::move(present)), share_(std::move(quota)) {
    if (ranks_.empty()) {
        ranks_.push_back(0);
    }
    const std::int64_t count =
        std::max(ranks_in_job(definitions), std::int64_t{std::max(ranks_.back(), highest_peer)} + 1);
    if (count - std::ssize(ranks_) <= std::max(most_absent_ranks, std::ssize(ranks_))) {
        ranks_.resize(static_cast<std::size_t>(count));
        std::iota(ranks_.begin(), ranks_.end(), 0);
    }
    add_group(trace::RankList(ranks_));
    for (const trace::Communicator& communicator : definitions.communicators) {
        Sides& sides = sides_.emplace_back();
        if (!communicator.members.empty()) {
            sides.group = add_group(communicator.members);
        }
        if (!communicator.remote.empty()) {
            sides.remote = add_group(communicator.remote);
        }
    }
}

std::uint32_t Roster::add_group(const trace::RankList& members) {
    const auto [entry, is_new] = group_ids_.try_emplace(members, static_cast<std::uint32_t>(groups_.size()));
    if (!is_new) {
        return entry->second;
    }
    const std::vector<Rank> ranks = members.among(ranks_);
    Group& group = groups_.emplace_back();
    constexpr std::uint64_t group_bytes = 256;
    share_.add(group_bytes + ranks.size() * (sizeof group.members[0] + sizeof group.places[0]));
    group.members.reserve(ranks.size());
    group.places.reserve(ranks.size());
    for (const Rank rank : ranks) {
        group.places.emplace_back(rank, static_cast<std::uint32_t>(group.members.size()));
        group.members.push_back(static_cast<std::uint64_t>(std::ranges::lower_bound(ranks_, rank) - ranks_.begin()));
    }
    std::ranges::sort(group.places);
    return entry->second;
}

std::optional<std::uint32_t> Roster::address(trace::CommunicatorId communicator, Rank own, Rank peer) const {
    const Group& group = groups_[sides_[communicator].group];
    const Group& remote = sides_[communicator].remote ? groups_[*sides_[communicator].remote] : group;
    if (group.place_of(own)) {
        return remote.place_of(peer);
    }
    return remote.place_of(own) ? group.place_of(peer) : std::nullopt;
}

}  // namespace muster::formats::otf2
