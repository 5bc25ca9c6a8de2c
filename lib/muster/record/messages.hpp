#pragma once

// Logs the ends of messages. Hold the session's lock for each of these.

#include <muster/record/call.hpp>

namespace muster::record {

/// Whether a receive that ended with this code took a message.
[[nodiscard]] bool took_message(int code);

/// Before the real call.
void log_send(Call& call, Communicator& communicator, int destination, int tag, std::int64_t bytes);
/// After a blocking receive.
void log_receive(Call& call, Communicator& communicator, const MPI_Status& status);
/// After a request has completed. Without a status, it has failed.
void log_completion(Call& call, Request& request, const MPI_Status* status);

/// Logs and frees the orphans that have completed.
void tend_orphans(Call& call);
/// Settles the receives that the program never completed, so that those behind them get their numbers.
void settle_receives(Call& call);

}  // namespace muster::record
