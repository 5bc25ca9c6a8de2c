#pragma once

// The calls that make, name and free communicators.

#include <muster/record/wrappers/handler.hpp>

namespace muster::record::handlers {

inline GroupsPointer groups_of(Call& call, MPI_Comm handle) {
    return call.ask([&] { return Groups::of(handle); });
}

/// A copy may not be usable yet, so MPI is not asked about it.
inline int make_child(Call& call, Run run, MPI_Comm handle, const MPI_Comm* child, bool is_copy) {
    const CommunicatorPointer parent = call.communicator(handle);
    call.enter(asked_of(parent));
    const int code = run();
    if (code == MPI_SUCCESS && parent) {
        const GroupsPointer groups = is_copy ? parent->groups : groups_of(call, *child);
        if (CommunicatorPointer made = call.session.communicators.derive(*parent, groups)) {
            call.session.communicators.assign(*child, std::move(made));
        }
    }
    return code;
}

int derive(Call& call, Run run, MPI_Comm parent, auto... rest) {
    return make_child(call, run, parent, from_end(rest...), false);
}

int duplicate(Call& call, Run run, MPI_Comm parent, const MPI_Comm* child, auto...) {
    return make_child(call, run, parent, child, true);
}

int duplicate_with_info(Call& call, Run run, MPI_Comm parent, MPI_Info, const MPI_Comm* child, auto...) {
    return make_child(call, run, parent, child, true);
}

/// It is defined beforehand, so that the log tells whom the call waits for.
inline int found(Call& call, Run run, const std::string& origin, MPI_Group group, const MPI_Comm* child) {
    const GroupsPointer groups = call.ask([&] { return Groups::of_members(group); });
    CommunicatorPointer made = groups ? call.session.communicators.found(origin, groups) : nullptr;
    call.enter(asked_of(made));
    const int code = run();
    if (code == MPI_SUCCESS && made) {
        call.session.communicators.assign(*child, std::move(made));
    }
    return code;
}

inline int from_group(Call& call, Run run, MPI_Comm handle, MPI_Group group, int tag, const MPI_Comm* child) {
    const CommunicatorPointer parent = call.communicator(handle);
    return found(call, run, (parent ? parent->key : "") + "/group" + std::to_string(tag), group, child);
}

inline int from_tagged_group(Call& call, Run run, MPI_Group group, const char* tag, MPI_Info, MPI_Errhandler,
                             const MPI_Comm* child) {
    return found(call, run, "group" + digest(tag != nullptr ? tag : ""), group, child);
}

/// Only the call's result tells who the other group is.
inline int join(Call& call, Run run, const journal::Asked& asked, const MPI_Comm* child) {
    call.enter(asked);
    const int code = run();
    if (const GroupsPointer groups = code == MPI_SUCCESS ? groups_of(call, *child) : nullptr) {
        call.session.communicators.assign(*child, call.session.communicators.found("inter", groups));
    }
    return code;
}

int join_groups(Call& call, Run run, auto... rest) { return join(call, run, {}, from_end(rest...)); }

int join_port(Call& call, Run run, auto... rest) {
    return join(call, run, asked_of(call.communicator(from_end<1>(rest...))), from_end(rest...));
}

/// A group waits for its leader, and that for the leader of the other.
inline int join_leaders(Call& call, Run run, MPI_Comm handle, int leader, MPI_Comm bridge, int other_leader, int,
                        const MPI_Comm* child) {
    const CommunicatorPointer own = call.communicator(handle);
    const CommunicatorPointer both = own && own->groups->own_rank == leader ? call.communicator(bridge) : nullptr;
    journal::Asked asked = asked_of(own);
    asked.peer = both ? both->groups->world_rank(other_leader) : own ? own->groups->world_rank(leader) : trace::unknown;
    return join(call, run, asked, child);
}

/// It is no state.
inline int set_name(Call& call, Run run, MPI_Comm handle, const char* name) {
    const int code = run();
    if (const CommunicatorPointer named = code == MPI_SUCCESS ? call.communicator(handle) : nullptr) {
        call.session.communicators.set_name(*named, {name, ::strnlen(name, MPI_MAX_OBJECT_NAME)});
    }
    return code;
}

/// It is forgotten only afterwards, since its callbacks may still use it.
inline int free_communicator(Call& call, Run run, const MPI_Comm* place, bool waits_for_requests) {
    MPI_Comm handle = place != nullptr ? *place : MPI_COMM_NULL;
    const CommunicatorPointer known = call.session.communicators.find(handle);
    call.enter(waits_for_requests ? asked_of(known) : journal::Asked{});
    if (waits_for_requests && known) {
        free_orphans(call, known);
    }
    const int code = run();
    if (code == MPI_SUCCESS) {
        call.session.communicators.forget(handle, known);
    }
    return code;
}

inline int release(Call& call, Run run, const MPI_Comm* handle) { return free_communicator(call, run, handle, false); }
inline int disconnect(Call& call, Run run, const MPI_Comm* handle) {
    return free_communicator(call, run, handle, true);
}

/// The launcher starts them without the recorder, as a rule, so they cannot say this themselves.
int spawn_processes(Call& call, Run run, const auto&... all) {
    const int code = plain(call, run);
    int rank = 0;
    if (code == MPI_SUCCESS && call.ask([&] { return PMPI_Comm_rank(from_end<2>(all...), &rank); }) == MPI_SUCCESS &&
        rank == from_end<3>(all...) && !std::exchange(call.session.has_spawned, true)) {
        say("rank " + std::to_string(call.session.rank) + " has spawned processes, which are not recorded");
    }
    return code;
}

}  // namespace muster::record::handlers
