#pragma once

// A handler is called as `handler(call, run, arguments...)`, where `run()` makes the real call. One that takes an
// argument by reference can replace it before that.

#include <muster/record/rank/call.hpp>

#include <tuple>

namespace muster::record::handlers {

/// The handler of a call that is only a state.
int plain(Call& call, Run run, const auto&...) {
    call.enter();
    return run();
}

template <std::size_t Back = 0>
auto& from_end(auto&... arguments) {
    return std::get<sizeof...(arguments) - 1 - Back>(std::tie(arguments...));
}

/// Stands in for a status that the program ignores.
class OwnStatus {
public:
    explicit OwnStatus(MPI_Status*& status) { status = status == MPI_STATUS_IGNORE ? &own_ : status; }

private:
    MPI_Status own_{};
};

inline journal::Asked asked_of(const CommunicatorPointer& communicator) {
    return {.communicator = communicator ? communicator->id : 0};
}

/// Its id is known from the start of the call that makes it.
inline Request& new_request(Call& call, bool is_persistent = false) {
    Request& request = call.session.requests.add();
    request.maker = call.name;
    request.is_persistent = is_persistent;
    request.is_active = !is_persistent;
    return request;
}

/// After the real call. Returns its code.
inline int keep_request(Call& call, Request& request, int code, const MPI_Request* made) {
    if (code == MPI_SUCCESS && *made != MPI_REQUEST_NULL) {
        call.session.requests.release(request, *made);
    } else {
        call.thread.completed.push_back(request.id);
        call.session.requests.erase(request);
    }
    return code;
}

}  // namespace muster::record::handlers
