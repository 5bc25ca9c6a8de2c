#pragma once

#include <muster/base/memory/paged_map.hpp>
#include <muster/formats/trace/mpe/clog2/block_writer.hpp>
#include <muster/formats/trace/mpe/clog2/survey.hpp>
#include <muster/formats/trace/occurrence.hpp>

#include <unordered_map>

namespace muster::formats::clog2 {

/// A process, as a record names it.
struct Address {
    std::int32_t comm;
    std::int32_t rank;
};

/// Introduces communicators to a log as its events need them, and writes the table at its end.
class CommunicatorTable {
public:
    /// The arguments must outlive it.
    CommunicatorTable(const Context& context, const trace::Definitions& definitions, BlockWriter& blocks,
                      Omissions& omissions);

    /// Introduces every rank that has a location.
    void start(double seconds);
    /// Introduces `rank`, if that is still needed.
    void join_world(trace::Rank rank, double seconds);
    /// The event's own process, and its peer or root.
    [[nodiscard]] std::pair<Address, Address> address(const Occurrence& event, double seconds);

    /// The process within the communicator of this key, unless there is none or it is an intercommunicator.
    [[nodiscard]] std::optional<Address> address(std::string_view key, trace::Rank rank, double seconds);
    /// Introduces the communicators that no event has needed.
    void finish(double seconds);

    [[nodiscard]] trace::Rank world_size() const { return world_size_; }
    [[nodiscard]] Bytes table() const;

private:
    struct Row {
        Gid gid;
        std::int32_t id;
        std::int32_t kind;
    };
    struct Group {
        std::int32_t id = world_id;
        /// How many members it has in `places_`.
        std::int32_t size = 0;
    };
    /// Only an intercommunicator has ranks in its second group.
    using Groups = std::array<Group, 2>;

    std::int32_t add_row(Gid gid, std::int32_t kind);
    void write_record(double seconds, CommAction action, Address subject, trace::Rank world_rank);
    std::vector<trace::Rank> ranks_in(const trace::RankList& list);
    Groups introduce(const trace::Communicator& communicator, trace::Rank user, double seconds);
    Groups introduce_inter(const trace::Communicator& communicator, Gid gid, double seconds);
    Groups& groups_of(trace::CommunicatorId id, trace::Rank user, double seconds);
    /// Its rank in `group`, and whether it has only now become a member.
    std::pair<std::int32_t, bool> place_in(Group& group, trace::Rank rank);
    [[nodiscard]] bool holds(const Group& group, trace::Rank rank);
    Address address_in(Group& group, trace::Rank rank, double seconds);

    const trace::Definitions* definitions_;
    BlockWriter* blocks_;
    Omissions* omissions_;
    trace::Rank world_size_;
    std::vector<trace::Rank> present_;
    std::uint64_t absent_members_left_ = 1U << 16U;
    std::vector<Row> rows_;
    /// The id of each rank's MPI_COMM_SELF.
    std::unordered_map<trace::Rank, std::int32_t> selves_;
    std::vector<std::optional<Groups>> known_;
    std::unordered_map<std::string_view, trace::CommunicatorId> ids_;
    /// By a group's id and a world rank: the rank in that group.
    PagedMap<std::array<std::int32_t, 2>, std::int32_t> places_;
};

}  // namespace muster::formats::clog2
