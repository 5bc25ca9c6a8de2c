#pragma once

// Logs the ends of messages, and the completion of requests.

#include <muster/record/rank/turn.hpp>

namespace muster::record {

/// Both ask MPI. Unknown for arguments that it will refuse.
[[nodiscard]] std::int64_t size_of(std::int64_t count, MPI_Datatype type);
[[nodiscard]] std::int64_t size_of(const MPI_Status& status);

/// Whether a receive that ended with this code took a message.
[[nodiscard]] bool took_message(Turn& turn, int code);
[[nodiscard]] Envelope envelope_of(int source, int tag);
/// Empty if MPI will receive nothing.
[[nodiscard]] journal::Asked asked_to_receive(const CommunicatorPointer& communicator, int source, int tag);

[[nodiscard]] Outgoing outgoing(Turn& turn, MPI_Count count, MPI_Datatype type, int destination, int tag,
                                MPI_Comm handle);
/// Before the real call. No other send may have the turn's time.
void log_send(Turn& turn, Outgoing& send);
/// For one that has sent nothing after all. It becomes an instant of this name.
void withdraw_send(Turn& turn, Outgoing& send, std::string_view name);
/// After a blocking receive.
void log_receive(Turn& turn, Communicator& communicator, const MPI_Status& status);
void post_receive(Request& request);
void log_collective(Turn& turn, NameId name, trace::Operation operation, const journal::Collective& collective);
/// After a request has completed. Without a status, it has failed or has been freed.
void log_completion(Turn& turn, Operations& request, journal::RequestId id, const MPI_Status* status);

/// Logs and frees those of a few orphans that have completed.
void tend_orphans(Turn& turn);
/// Frees all those on `communicator`, or all if that is null.
void free_orphans(Turn& turn, const CommunicatorPointer& communicator);
/// Settles the receives that the program never completed, so that those behind them get their numbers.
void settle_receives(Turn& turn);

}  // namespace muster::record
