#include <muster/record/rank/requests.hpp>

namespace muster::record {

void Requests::move_to_front(std::list<Request>& list, Request& request) {
    list.splice(list.begin(), *std::exchange(request.list_, &list), request.place_);
}

void Requests::move_to_back(std::list<Request>& list, Request& request) {
    list.splice(list.end(), *std::exchange(request.list_, &list), request.place_);
}

Request& Requests::add() {
    if (erased_.empty()) {
        Request& made = erased_.emplace_front();
        made.id = ++count_;
        made.list_ = &erased_;
        made.place_ = erased_.begin();
    }
    Request& request = erased_.front();
    request.is_claimed = true;
    move_to_front(set_aside_, request);
    return request;
}

Request* Requests::find(MPI_Request handle) {
    const auto found = by_handle_.find(handle);
    return found == by_handle_.end() || found->second.empty() ? nullptr : &found->second.front();
}

Request* Requests::claim(MPI_Request handle) {
    Request* const request = find(handle);
    if (request == nullptr || std::exchange(request->is_claimed, true)) {
        return nullptr;
    }
    move_to_back(*request->list_, *request);
    return request;
}

void Requests::release(Request& request, MPI_Request handle) {
    request.is_claimed = false;
    if (std::exchange(request.handle, handle) != handle) {
        move_to_front(by_handle_[handle], request);
    } else if (!is_alone(request)) {
        move_to_front(*request.list_, request);
    }
}

void Requests::erase(Request& request) {
    if (request.receive) {
        request.receive->request = nullptr;
    }
    static_cast<Operations&>(request) = {};
    request.handle = MPI_REQUEST_NULL;
    move_to_front(erased_, request);
}

void Requests::release_as_orphan(Request& request) {
    request.is_claimed = false;
    move_to_back(orphans_, request);
}

Request* Requests::claim_orphan() {
    if (orphans_.empty()) {
        return nullptr;
    }
    Request& orphan = orphans_.front();
    orphan.is_claimed = true;
    move_to_front(set_aside_, orphan);
    return &orphan;
}

std::vector<MPI_Request> Requests::handles() const {
    std::vector<MPI_Request> all;
    for (const auto& [handle, requests] : by_handle_) {
        all.insert(all.end(), requests.size(), handle);
    }
    return all;
}

}  // namespace muster::record
