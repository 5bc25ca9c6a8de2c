#pragma once

// MPI-IO and one-sided calls. Those that are collective name the communicator of their file or window.

#include <muster/record/wrappers/handler.hpp>

namespace muster::record::handlers {

/// `made` is the session's table of files or of windows.
int make_on(Call& call, Run run, MPI_Comm handle, auto& made, const auto* object) {
    const journal::Asked asked = asked_of(call.communicator(handle));
    call.enter(asked);
    const int code = run();
    if (code == MPI_SUCCESS) {
        made[*object] = asked.communicator;
    }
    return code;
}

journal::Asked asked_of(const auto& made, auto object) {
    const auto found = made.find(object);
    return {.communicator = found != made.end() ? found->second : 0};
}

int destroy(Call& call, Run run, auto& made, const auto* object) {
    call.enter(object != nullptr ? asked_of(made, *object) : journal::Asked{});
    if (object != nullptr) {
        made.erase(*object);
    }
    return run();
}

inline int open_file(Call& call, Run run, MPI_Comm handle, const char*, int, MPI_Info, const MPI_File* file) {
    return make_on(call, run, handle, call.session.files, file);
}

inline int close_file(Call& call, Run run, const MPI_File* file) {
    return destroy(call, run, call.session.files, file);
}

int on_file(Call& call, Run run, MPI_File file, const auto&...) {
    call.enter(asked_of(call.session.files, file));
    return run();
}

/// The bytes are those that were moved, which at the end of a file are fewer than were asked for.
inline int run_transfer(Call& call, Run run, const journal::Asked& asked, MPI_Status*& status) {
    const OwnStatus own(status);
    call.enter(asked);
    const int code = run();
    if (code == MPI_SUCCESS) {
        call.outcome.bytes = call.ask([&] { return size_of(*status); });
    }
    return code;
}

int transfer(Call& call, Run run, auto&... all) { return run_transfer(call, run, {}, from_end(all...)); }

int transfer_together(Call& call, Run run, MPI_File file, auto&... rest) {
    return run_transfer(call, run, asked_of(call.session.files, file), from_end(rest...));
}

inline int post_transfer(Call& call, Run run, journal::Asked asked, const MPI_Request* made) {
    Request& request = new_request(call);
    request.is_transfer = true;
    asked.request = request.id;
    call.enter(asked);
    return keep_request(call, request, run(), made);
}

int start_transfer(Call& call, Run run, auto... all) { return post_transfer(call, run, {}, from_end(all...)); }

int start_transfer_together(Call& call, Run run, MPI_File file, auto... rest) {
    return post_transfer(call, run, asked_of(call.session.files, file), from_end(rest...));
}

int create_window(Call& call, Run run, auto... all) {
    return make_on(call, run, from_end<1>(all...), call.session.windows, from_end(all...));
}

int allocate_window(Call& call, Run run, auto... all) {
    return make_on(call, run, from_end<2>(all...), call.session.windows, from_end(all...));
}

inline int free_window(Call& call, Run run, const MPI_Win* window) {
    return destroy(call, run, call.session.windows, window);
}

inline int fence(Call& call, Run run, int, MPI_Win window) {
    call.enter(asked_of(call.session.windows, window));
    return run();
}

inline int test_window(Call& call, Run run, MPI_Win, const int* flag) {
    call.enter_poll();
    const int code = run();
    call.end_poll(code != MPI_SUCCESS || *flag != 0);
    return code;
}

}  // namespace muster::record::handlers
