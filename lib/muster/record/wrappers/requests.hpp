#pragma once

// The calls that start, wait for, test, cancel and free requests.

#include <muster/record/wrappers/handler.hpp>

namespace muster::record::handlers {

/// Stands in for statuses that the program ignores.
class OwnStatuses {
public:
    OwnStatuses(int count, MPI_Status*& statuses) {
        if (statuses == MPI_STATUSES_IGNORE) {
            many_.resize(count > std::ssize(few_) ? count : 0);
            statuses = many_.empty() ? few_.data() : many_.data();
        }
    }

private:
    std::array<MPI_Status, 32> few_;
    std::vector<MPI_Status> many_;
};

/// Whether a call's results can be read.
inline bool has_results(Call& call, int code) { return code == MPI_ERR_IN_STATUS || took_message(call, code); }

/// The first `count` requests, or those that `indices` name.
inline void complete(Call& call, int count, const int* indices, int code, const MPI_Status* statuses) {
    for (int at = 0; at < count; ++at) {
        const auto index = static_cast<std::size_t>(indices != nullptr ? indices[at] : at);
        Request* const request = index < call.claims().size() ? call.claims()[index] : nullptr;
        if (request != nullptr && took_message(call, code == MPI_ERR_IN_STATUS ? statuses[at].MPI_ERROR : code)) {
            log_completion(call, *request, request->id, &statuses[at]);
        }
    }
    if (count > 0) {
        tend_orphans(call);
    }
}

/// A test of null and inactive requests says that they are complete, and yet has found nothing.
inline bool has_active(Call& call, int count, const MPI_Request* handles) {
    const std::span<Request*> claims = call.claims();
    for (std::size_t at = 0; at < claims.size() && std::cmp_less(at, count); ++at) {
        if (claims[at] != nullptr ? claims[at]->is_active : handles[at] != MPI_REQUEST_NULL) {
            return true;
        }
    }
    return false;
}

inline int wait_any(Call& call, Run run, int count, const MPI_Request* handles, const int* index, MPI_Status*& status) {
    const OwnStatus own(status);
    call.claim(count, handles);
    const int code = plain(call, run);
    complete(call, has_results(call, code) ? 1 : 0, index, code, status);
    return code;
}

inline int wait_one(Call& call, Run run, const MPI_Request* handle, MPI_Status*& status) {
    return wait_any(call, run, 1, handle, nullptr, status);
}

inline int wait_all(Call& call, Run run, int count, const MPI_Request* handles, MPI_Status*& statuses) {
    const OwnStatuses own(count, statuses);
    call.claim(count, handles);
    call.enter_with_all_requests();
    const int code = run();
    complete(call, has_results(call, code) ? count : 0, nullptr, code, statuses);
    return code;
}

inline int wait_some(Call& call, Run run, int count, const MPI_Request* handles, const int* done, const int* indices,
                     MPI_Status*& statuses) {
    const OwnStatuses own(count, statuses);
    call.claim(count, handles);
    const int code = plain(call, run);
    complete(call, has_results(call, code) && *done != MPI_UNDEFINED ? *done : 0, indices, code, statuses);
    return code;
}

/// `found(code)` says how many of the statuses it has set, if its results can be read.
int test(Call& call, Run run, int count, const MPI_Request* handles, const int* indices, const MPI_Status* statuses,
         const auto& found) {
    call.claim(count, handles);
    const bool may_find = has_active(call, count, handles);
    call.enter_poll();
    const int code = run();
    const int completed = may_find && has_results(call, code) ? found(code) : 0;
    call.end_poll(completed > 0 || code != MPI_SUCCESS);
    complete(call, completed, indices, code, statuses);
    return code;
}

inline int test_any(Call& call, Run run, int count, const MPI_Request* handles, const int* index, const int* flag,
                    MPI_Status*& status) {
    const OwnStatus own(status);
    return test(call, run, count, handles, index, status, [&](int) { return *flag != 0 ? 1 : 0; });
}

inline int test_one(Call& call, Run run, const MPI_Request* handle, const int* flag, MPI_Status*& status) {
    return test_any(call, run, 1, handle, nullptr, flag, status);
}

/// The request lives on, but its message has arrived.
inline int peek(Call& call, Run run, const MPI_Request& handle, const int* flag, MPI_Status*& status) {
    return test_one(call, run, &handle, flag, status);
}

inline int test_all(Call& call, Run run, int count, const MPI_Request* handles, const int* flag,
                    MPI_Status*& statuses) {
    const OwnStatuses own(count, statuses);
    return test(call, run, count, handles, nullptr, statuses,
                [&](int code) { return *flag != 0 || code != MPI_SUCCESS ? count : 0; });
}

inline int test_some(Call& call, Run run, int count, const MPI_Request* handles, const int* done, const int* indices,
                     MPI_Status*& statuses) {
    const OwnStatuses own(count, statuses);
    return test(call, run, count, handles, indices, statuses, [&](int) { return *done != MPI_UNDEFINED ? *done : 0; });
}

/// An instant with the name of the call that made it says what it is for.
inline void start_persistent(Call& call, Request& request) {
    request.is_active = true;
    request.started = call.begin;
    journal::Asked asked = asked_of(request.communicator);
    asked.request = request.id;
    if (request.envelope) {
        asked.peer = request.communicator->groups->world_rank(request.envelope->source);
        asked.tag = request.envelope->tag;
        record::post_receive(request);
    } else if (request.collective) {
        request.collective->own.number = request.communicator->collectives++;
        request.collective->begin = call.begin;
    }
    call.fresh_time();
    call.log(Type::posting, request.maker, asked);
    log_send(call, request.send);
}

inline int start_all(Call& call, Run run, int count, const MPI_Request* handles) {
    call.enter();
    call.claim(count, handles);
    for (Request* const request : call.claims()) {
        if (request != nullptr && !request->is_active && request->is_persistent) {
            start_persistent(call, *request);
        }
    }
    const int code = run();
    for (Request* const request : code == MPI_SUCCESS ? std::span<Request*>() : call.claims()) {
        if (request != nullptr && request->started == call.begin) {
            withdraw_send(call, request->send, "failed send");
            log_completion(call, *request, request->id, nullptr);
        }
    }
    return code;
}

inline int start(Call& call, Run run, const MPI_Request* handle) { return start_all(call, run, 1, handle); }

inline int cancel(Call& call, Run run, const MPI_Request* handle) {
    // Another thread may be waiting for it.
    Request* const request = handle != nullptr ? call.session.requests.find(*handle) : nullptr;
    if (request != nullptr && request->is_active) {
        request->is_cancelling = true;
        if (request->receive && !request->receive->is_settled) {
            request->receive->is_cancelling = true;
        }
    }
    return plain(call, run);
}

inline int free_request(Call& call, Run run, MPI_Request* handle) {
    call.enter();
    call.claim(1, handle);
    Request* const request = call.claims().empty() ? nullptr : call.claims()[0];
    if (request == nullptr || !request->is_active || !(request->receive || request->is_cancelling)) {
        return run();
    }
    call.claims()[0] = nullptr;
    *handle = MPI_REQUEST_NULL;
    call.session.requests.release_as_orphan(*request);
    tend_orphans(call);
    return MPI_SUCCESS;
}

}  // namespace muster::record::handlers
