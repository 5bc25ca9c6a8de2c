#pragma once

#include <muster/formats/trace/definition_quota.hpp>
#include <muster/trace/event.hpp>

#include <map>
#include <optional>

namespace muster::formats::otf2 {

/// The processes and groups that an archive will define. OTF2 counts processes from 0, without gaps.
class Roster {
public:
    struct Group {
        /// Places in `ranks`.
        std::vector<std::uint64_t> members;
        /// Ascending by rank.
        std::vector<std::pair<trace::Rank, std::uint32_t>> places;

        [[nodiscard]] std::optional<std::uint32_t> place_of(trace::Rank rank) const;
    };
    /// Places in `groups`.
    struct Sides {
        std::uint32_t group = 0;
        std::optional<std::uint32_t> remote;
    };

    /// `present` ascends. The ranks that it lacks, up to `highest_peer` at least, get a process without events, so that
    /// all keep their numbers; unless they are very many.
    Roster(const trace::Definitions& definitions, std::vector<trace::Rank> present, trace::Rank highest_peer,
           std::shared_ptr<DefinitionQuota> quota);

    /// Ascending.
    [[nodiscard]] const std::vector<trace::Rank>& ranks() const { return ranks_; }
    /// The first has all.
    [[nodiscard]] const std::vector<Group>& groups() const { return groups_; }
    [[nodiscard]] const Sides& sides_of(trace::CommunicatorId communicator) const { return sides_[communicator]; }
    /// What `own` calls `peer` in a communicator, if both are in it.
    [[nodiscard]] std::optional<std::uint32_t> address(trace::CommunicatorId communicator, trace::Rank own,
                                                       trace::Rank peer) const;

private:
    std::uint32_t add_group(const trace::RankList& members);

    std::vector<trace::Rank> ranks_;
    std::vector<Group> groups_;
    std::map<trace::RankList, std::uint32_t> group_ids_;
    std::vector<Sides> sides_;
    /// For the groups.
    DefinitionShare share_;
};

}  // namespace muster::formats::otf2
