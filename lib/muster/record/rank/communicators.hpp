#pragma once

#include <muster/record/rank/journal.hpp>
#include <muster/record/rank/message_order.hpp>

#include <mpi.h>

namespace muster::record {

/// What a communicator shares with its copies. Ranks of another job are `unknown`.
struct Groups {
    /// Asks MPI. Null for a handle that it refuses.
    [[nodiscard]] static std::shared_ptr<const Groups> of(MPI_Comm handle);
    /// Those of a communicator that is yet to be made. Null unless this rank is a member.
    [[nodiscard]] static std::shared_ptr<const Groups> of_members(MPI_Group group);

    /// The world rank of one that a call names; unknown if there is none.
    [[nodiscard]] trace::Rank world_rank(int peer) const { return has_peer(peer) ? peers[peer] : trace::unknown; }
    [[nodiscard]] bool has_peer(int peer) const { return static_cast<std::size_t>(peer) < peers.size(); }

    int own_rank = 0;
    bool is_inter = false;
    /// For an intercommunicator, the other group.
    std::vector<trace::Rank> peers;
    /// An intercommunicator's own group.
    std::vector<trace::Rank> local;
    trace::Rank lowest = 0;
};
using GroupsPointer = std::shared_ptr<const Groups>;

struct Communicator {
    std::string key;
    std::string name;
    trace::CommunicatorId id = 0;
    GroupsPointer groups;
    std::uint64_t children = 0;
    std::uint64_t collectives = 0;
    MessageOrder order;
};
/// Shared with the requests on it, which may outlive its handle. The session's lock guards the count, so it need not be
/// atomic, which would take a tenth of a call's time.
using CommunicatorPointer = std::__shared_ptr<Communicator, __gnu_cxx::_S_single>;

/// Gives each communicator a key that all its members arrive at without a message.
class Communicators {
public:
    explicit Communicators(Journal& journal);

    /// Null if it has not been met.
    [[nodiscard]] const CommunicatorPointer& find(MPI_Comm handle) {
        return handle == last_handle_ ? last_ : look_up(handle);
    }
    void assign(MPI_Comm handle, CommunicatorPointer communicator);
    /// Unless the handle has been given to another meanwhile.
    void forget(MPI_Comm handle, const CommunicatorPointer& communicator);

    /// After a call that all of `parent` make. Null if `groups` is, for a rank that got none.
    [[nodiscard]] CommunicatorPointer derive(Communicator& parent, const GroupsPointer& groups);
    /// After a call that only its members make. They all give the same `origin`.
    [[nodiscard]] CommunicatorPointer found(const std::string& origin, const GroupsPointer& groups);
    /// For one whose making was not seen. Members may meet those in any order, so all with the same groups are one.
    [[nodiscard]] CommunicatorPointer stray(MPI_Comm handle, const GroupsPointer& groups);
    void set_name(Communicator& communicator, std::string_view name);

private:
    const CommunicatorPointer& look_up(MPI_Comm handle);
    CommunicatorPointer define(const std::string& key, const GroupsPointer& groups, trace::CommunicatorId like);
    void log(const Communicator& communicator, trace::CommunicatorId like);

    Journal* journal_;
    trace::CommunicatorId count_ = 1;
    std::unordered_map<MPI_Comm, CommunicatorPointer> by_handle_;
    std::map<std::string, std::uint64_t> founded_;
    std::map<std::string, CommunicatorPointer> strays_;
    MPI_Comm last_handle_ = MPI_COMM_NULL;
    CommunicatorPointer last_;
};

/// Twelve hexadecimal digits.
[[nodiscard]] std::string digest(std::string_view bytes);

}  // namespace muster::record
