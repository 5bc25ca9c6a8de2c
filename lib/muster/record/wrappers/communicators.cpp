// The calls that make and free communicators.

#include <muster/record/call.hpp>

#include <fmt/format.h>

namespace muster::record {
namespace {

int then(Call& call, const auto& run, const auto& note) {
    const int code = plain(call, run);
    if (code == MPI_SUCCESS) {
        const auto lock = call.session.lock();
        note(call.session.communicators);
    }
    return code;
}

int derive(Call& call, const auto& run, MPI_Comm parent, auto... rest) {
    return then(call, run, [&](Communicators& all) { all.derive(parent, *from_end(rest...)); });
}

int duplicate(Call& call, const auto& run, MPI_Comm parent, const MPI_Comm* child, auto...) {
    return then(call, run, [&](Communicators& all) { all.duplicate(parent, *child); });
}

int from_group(Call& call, const auto& run, MPI_Comm parent, MPI_Group, int tag, const MPI_Comm* child) {
    return then(call, run, [&](Communicators& all) {
        all.found(fmt::format("{}/group{}", all.find(parent)->definition.key, tag), *child);
    });
}

int join_groups(Call& call, const auto& run, auto... rest) {
    return then(call, run, [&](Communicators& all) { all.found("inter", *from_end(rest...)); });
}

// First, because another thread may be given the handle as soon as it is free.
int release(Call& call, const auto& run, const MPI_Comm* handle) {
    if (handle != nullptr) {
        const auto lock = call.session.lock();
        call.session.communicators.forget(*handle);
    }
    return plain(call, run);
}

}  // namespace
}  // namespace muster::record

MUSTER_WRAP(Comm_dup, 2, duplicate)
MUSTER_WRAP(Comm_idup, 3, duplicate)
MUSTER_WRAP(Comm_dup_with_info, 3, derive)
MUSTER_WRAP(Comm_create, 3, derive)
MUSTER_WRAP(Comm_split, 4, derive)
MUSTER_WRAP(Comm_split_type, 5, derive)
MUSTER_WRAP(Cart_create, 6, derive)
MUSTER_WRAP(Cart_sub, 3, derive)
MUSTER_WRAP(Graph_create, 6, derive)
MUSTER_WRAP(Dist_graph_create, 9, derive)
MUSTER_WRAP(Dist_graph_create_adjacent, 10, derive)
MUSTER_WRAP(Intercomm_merge, 3, derive)
MUSTER_WRAP(Comm_create_group, 4, from_group)
MUSTER_WRAP(Intercomm_create, 6, join_groups)
MUSTER_WRAP(Comm_accept, 5, join_groups)
MUSTER_WRAP(Comm_connect, 5, join_groups)
MUSTER_WRAP(Comm_join, 2, join_groups)
MUSTER_WRAP(Comm_spawn, 8, plain)
MUSTER_WRAP(Comm_spawn_multiple, 9, plain)
MUSTER_WRAP(Comm_free, 1, release)
MUSTER_WRAP(Comm_disconnect, 1, release)
