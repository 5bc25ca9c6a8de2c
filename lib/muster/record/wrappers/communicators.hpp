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

inline int found(Call& call, Run run, const std::string& origin, const MPI_Comm* child) {
    const int code = plain(call, run);
    if (const GroupsPointer groups = code == MPI_SUCCESS ? groups_of(call, *child) : nullptr) {
        call.session.communicators.assign(*child, call.session.communicators.found(origin, groups));
    }
    return code;
}

inline int from_group(Call& call, Run run, MPI_Comm handle, MPI_Group, int tag, const MPI_Comm* child) {
    const CommunicatorPointer parent = call.communicator(handle);
    return found(call, run, (parent ? parent->key : "") + "/group" + std::to_string(tag), child);
}

inline int from_tagged_group(Call& call, Run run, MPI_Group, const char* tag, MPI_Info, MPI_Errhandler,
                             const MPI_Comm* child) {
    return found(call, run, "group" + digest(tag != nullptr ? tag : ""), child);
}

int join_groups(Call& call, Run run, auto... rest) { return found(call, run, "inter", from_end(rest...)); }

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

}  // namespace muster::record::handlers
