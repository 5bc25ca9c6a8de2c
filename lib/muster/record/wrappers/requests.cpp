// The calls that wait for, test, cancel and free requests.

#include <muster/record/messages.hpp>

#include <memory_resource>

namespace muster::record {
namespace {

/// The requests of one wait or test. They are looked up first, because completion wipes their handles.
class Claim {
public:
    Claim(Call& call, int count, const MPI_Request* handles) : call_(&call), handles_(handles) {
        requests_.resize(handles != nullptr ? std::max(count, 0) : 0);
        const auto lock = call.session.lock();
        for (std::size_t at = 0; at < requests_.size(); ++at) {
            if (handles[at] == MPI_REQUEST_NULL) {
                continue;
            }
            Request* const request = requests_[at] = call.session.requests.find(handles[at]);
            has_active_ = has_active_ || request == nullptr || request->is_active;
            if (request != nullptr) {
                request->is_claimed = true;
            }
        }
    }
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;

    ~Claim() {
        const auto lock = call_->session.lock();
        for (std::size_t at = 0; at < requests_.size(); ++at) {
            if (Request* const request = requests_[at]) {
                request->is_claimed = false;
                if (handles_[at] == MPI_REQUEST_NULL) {
                    log_completion(*call_, *request, nullptr);
                    call_->session.requests.erase(*request);
                }
            }
        }
        if (has_completed_ && !call_->session.requests.orphans.empty()) {
            tend_orphans(*call_);
        }
    }

    [[nodiscard]] bool has_active() const { return has_active_; }

    void provide(MPI_Status*& statuses) {
        if (statuses == MPI_STATUSES_IGNORE) {
            statuses_.resize(requests_.size() + 1);
            statuses = statuses_.data();
        }
    }

    void complete(int index, int code, const MPI_Status& status) {
        has_completed_ = true;
        if (static_cast<std::size_t>(index) < requests_.size() && requests_[index] != nullptr &&
            took_message(code == MPI_ERR_IN_STATUS ? status.MPI_ERROR : code)) {
            const auto lock = call_->session.lock();
            log_completion(*call_, *requests_[index], &status);
        }
    }

    /// The first `count` requests, or those that `indices` name.
    void complete(int count, const int* indices, int code, const MPI_Status* statuses) {
        for (int at = 0; at < count; ++at) {
            complete(indices != nullptr ? indices[at] : at, code, statuses[at]);
        }
    }

private:
    Call* call_;
    const MPI_Request* handles_;
    bool has_active_ = false;
    bool has_completed_ = false;
    std::array<std::byte, 1024> room_;
    std::pmr::monotonic_buffer_resource memory_{room_.data(), room_.size(), std::pmr::new_delete_resource()};
    std::pmr::vector<Request*> requests_{&memory_};
    std::pmr::vector<MPI_Status> statuses_{&memory_};
};

// Whether a call's results can be read.
bool has_results(int code) { return code == MPI_ERR_IN_STATUS || took_message(code); }

int wait_one(Call& call, const auto& run, const MPI_Request* handle, MPI_Status*& status) {
    const OwnStatus own(status);
    Claim claim(call, 1, handle);
    const int code = plain(call, run);
    claim.complete(0, code, *status);
    return code;
}

int wait_any(Call& call, const auto& run, int count, const MPI_Request* handles, const int* index,
             MPI_Status*& status) {
    const OwnStatus own(status);
    Claim claim(call, count, handles);
    const int code = plain(call, run);
    if (has_results(code)) {
        claim.complete(*index, code, *status);
    }
    return code;
}

int wait_all(Call& call, const auto& run, int count, const MPI_Request* handles, MPI_Status*& statuses) {
    Claim claim(call, count, handles);
    claim.provide(statuses);
    const int code = plain(call, run);
    claim.complete(has_results(code) ? count : 0, nullptr, code, statuses);
    return code;
}

int wait_some(Call& call, const auto& run, int count, const MPI_Request* handles, const int* done, const int* indices,
              MPI_Status*& statuses) {
    Claim claim(call, count, handles);
    claim.provide(statuses);
    const int code = plain(call, run);
    claim.complete(has_results(code) && *done != MPI_UNDEFINED ? *done : 0, indices, code, statuses);
    return code;
}

int test_any(Call& call, const auto& run, int count, const MPI_Request* handles, const int* index, const int* flag,
             MPI_Status*& status) {
    const OwnStatus own(status);
    Claim claim(call, count, handles);
    const int code = run();
    const bool has_found = has_results(code) && *flag != 0 && claim.has_active();
    call.enter_poll(has_found);
    if (has_found) {
        claim.complete(*index, code, *status);
    }
    return code;
}

int test_one(Call& call, const auto& run, const MPI_Request* handle, const int* flag, MPI_Status*& status) {
    const int index = 0;
    return test_any(call, run, 1, handle, &index, flag, status);
}

// The request lives on, but its message has arrived.
int peek(Call& call, const auto& run, MPI_Request handle, const int* flag, MPI_Status*& status) {
    return test_one(call, run, &handle, flag, status);
}

int test_all(Call& call, const auto& run, int count, const MPI_Request* handles, const int* flag,
             MPI_Status*& statuses) {
    Claim claim(call, count, handles);
    claim.provide(statuses);
    const int code = run();
    const bool has_found = has_results(code) && (*flag != 0 || code != MPI_SUCCESS) && claim.has_active();
    call.enter_poll(has_found);
    claim.complete(has_found ? count : 0, nullptr, code, statuses);
    return code;
}

int test_some(Call& call, const auto& run, int count, const MPI_Request* handles, const int* done, const int* indices,
              MPI_Status*& statuses) {
    Claim claim(call, count, handles);
    claim.provide(statuses);
    const int code = run();
    const int found = has_results(code) && *done != MPI_UNDEFINED ? *done : 0;
    call.enter_poll(found > 0);
    claim.complete(found, indices, code, statuses);
    return code;
}

int cancel(Call& call, const auto& run, const MPI_Request* handle) {
    if (handle != nullptr && *handle != MPI_REQUEST_NULL) {
        const auto lock = call.session.lock();
        if (const Request* const request = call.session.requests.find(*handle, true); request == nullptr) {
            call.session.requests.add(*handle, {.type = Request::Type::send});
        } else if (request->receive && !request->receive->is_settled) {
            request->receive->is_cancelling = true;
        }
    }
    return plain(call, run);
}

int free_request(Call& call, const auto& run, MPI_Request* handle) {
    call.enter();
    if (handle != nullptr) {
        const auto lock = call.session.lock();
        Requests& requests = call.session.requests;
        if (Request* const request = requests.find(*handle)) {
            const bool is_orphan = request->is_active && request->receive;
            if (is_orphan) {
                requests.orphans.push_back(*request);
            }
            requests.erase(*request);
            if (is_orphan) {
                *handle = MPI_REQUEST_NULL;
                tend_orphans(call);
                return MPI_SUCCESS;
            }
        }
    }
    return run();
}

}  // namespace
}  // namespace muster::record

MUSTER_WRAP(Wait, 2, wait_one)
MUSTER_WRAP(Waitany, 4, wait_any)
MUSTER_WRAP(Waitall, 3, wait_all)
MUSTER_WRAP(Waitsome, 5, wait_some)
MUSTER_WRAP(Test, 3, test_one)
MUSTER_WRAP(Testany, 5, test_any)
MUSTER_WRAP(Testall, 4, test_all)
MUSTER_WRAP(Testsome, 5, test_some)
MUSTER_WRAP(Request_get_status, 3, peek)
MUSTER_WRAP(Cancel, 1, cancel)
MUSTER_WRAP(Request_free, 1, free_request)
