#pragma once

#include <muster/record/message_order.hpp>
#include <muster/trace/log_writer.hpp>

namespace muster::record {

struct Communicator {
    /// The world rank of one that a call names; unknown if there is none, or if it belongs to another job.
    [[nodiscard]] trace::Rank world_rank(int peer) const { return has_peer(peer) ? peers[peer] : trace::unknown; }
    [[nodiscard]] bool has_peer(int peer) const { return static_cast<std::size_t>(peer) < peers.size(); }

    trace::Communicator definition;
    trace::CommunicatorId id = 0;
    int own_rank = 0;
    bool is_inter = false;
    /// For an intercommunicator, the other group.
    std::vector<trace::Rank> peers;
    std::uint64_t children = 0;
    std::uint64_t collectives = 0;
    MessageOrder order;
};
/// Shared with the requests on it, which may outlive its handle.
using CommunicatorPointer = std::shared_ptr<Communicator>;

/// Gives each communicator a key that all its members arrive at without a message.
class Communicators {
public:
    explicit Communicators(trace::LogWriter& writer);

    /// Null for MPI_COMM_NULL.
    [[nodiscard]] const CommunicatorPointer& find(MPI_Comm handle) {
        return handle == last_handle_ ? last_ : look_up(handle);
    }

    /// After a call that all of `parent` make. `child` may be null.
    void derive(MPI_Comm parent, MPI_Comm child);
    /// The same, for a copy that may not be usable yet.
    void duplicate(MPI_Comm parent, MPI_Comm child);
    /// After a call that only the members of `child` make. They all give the same `origin`.
    void found(const std::string& origin, MPI_Comm child);
    void forget(MPI_Comm handle);

private:
    const CommunicatorPointer& look_up(MPI_Comm handle);
    [[nodiscard]] static CommunicatorPointer describe(MPI_Comm handle);
    void define(MPI_Comm handle, const CommunicatorPointer& communicator, const std::string& key);

    trace::LogWriter* writer_;
    std::unordered_map<MPI_Comm, CommunicatorPointer> by_handle_;
    std::map<std::string, std::uint64_t> founded_;
    std::map<std::string, CommunicatorPointer> strays_;
    MPI_Comm last_handle_ = MPI_COMM_NULL;
    CommunicatorPointer last_;
};

}  // namespace muster::record
