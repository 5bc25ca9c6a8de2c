// The calls that send, receive and probe.

#include <muster/record/messages.hpp>

namespace muster::record {
namespace {

void before_send(Call& call, int count, MPI_Datatype type, int destination, int tag, MPI_Comm handle) {
    const auto lock = call.session.lock();
    if (const CommunicatorPointer& communicator = call.session.communicators.find(handle)) {
        log_send(call, *communicator, destination, tag, size_of(count, type));
    }
}

int send(Call& call, const auto& run, const void*, int count, MPI_Datatype type, int destination, int tag,
         MPI_Comm handle, auto...) {
    call.enter();
    before_send(call, count, type, destination, tag, handle);
    return run();
}

int run_receive(Call& call, const auto& run, MPI_Comm handle, MPI_Status*& status) {
    const OwnStatus own(status);
    const int code = run();
    if (took_message(code)) {
        const auto lock = call.session.lock();
        log_receive(call, *call.session.communicators.find(handle), *status);
        if (!call.session.requests.orphans.empty()) {
            tend_orphans(call);
        }
    }
    return code;
}

int receive(Call& call, const auto& run, void*, int, MPI_Datatype, int, int, MPI_Comm handle, MPI_Status*& status) {
    call.enter();
    return run_receive(call, run, handle, status);
}

int exchange(Call& call, const auto& run, const void*, int count, MPI_Datatype type, int destination, int tag,
             auto&... rest) {
    call.enter();
    before_send(call, count, type, destination, tag, from_end<1>(rest...));
    return run_receive(call, run, from_end<1>(rest...), from_end(rest...));
}

template <Request::Type Type, bool IsPersistent>
int make_request(Call& call, const auto& run, const void*, int count, MPI_Datatype type, int peer, int tag,
                 MPI_Comm handle, MPI_Request* made) {
    call.enter();
    const int code = run();
    if (code == MPI_SUCCESS && peer != MPI_PROC_NULL) {
        const auto lock = call.session.lock();
        const CommunicatorPointer& communicator = call.session.communicators.find(handle);
        call.session.requests.add(*made, {.type = Type,
                                          .is_persistent = IsPersistent,
                                          .is_active = !IsPersistent,
                                          .communicator = communicator,
                                          .peer = peer,
                                          .tag = tag,
                                          .receive = IsPersistent ? nullptr : communicator->order.post(peer, tag),
                                          .entry = {.bytes = Type == Request::Type::send ? size_of(count, type) : 0}});
    }
    return code;
}
int post_receive(auto&... all) { return make_request<Request::Type::receive, false>(all...); }
int prepare_receive(auto&... all) { return make_request<Request::Type::receive, true>(all...); }
int prepare_send(auto&... all) { return make_request<Request::Type::send, true>(all...); }

void before_start(Call& call, MPI_Request handle) {
    const auto lock = call.session.lock();
    Request* const request = call.session.requests.find(handle);
    if (request == nullptr || std::exchange(request->is_active, true)) {
        return;
    }
    if (request->type == Request::Type::send) {
        log_send(call, *request->communicator, request->peer, request->tag, request->entry.bytes);
    } else {
        request->receive = request->communicator->order.post(request->peer, request->tag);
    }
}

int start_all(Call& call, const auto& run, int count, const MPI_Request* handles) {
    call.enter();
    for (int at = 0; handles != nullptr && at < count; ++at) {
        before_start(call, handles[at]);
    }
    return run();
}
int start(Call& call, const auto& run, const MPI_Request* handle) { return start_all(call, run, 1, handle); }

int poll_probe(Call& call, const auto& run, int, int, MPI_Comm, const int* flag, MPI_Status*) {
    const int code = run();
    call.enter_poll(code != MPI_SUCCESS || *flag != 0);
    return code;
}

// A matched probe takes its message's place in the order, whenever that is received.
void keep_probed(Call& call, MPI_Comm handle, MPI_Message message, const MPI_Status& status) {
    if (message != MPI_MESSAGE_NO_PROC) {
        const auto lock = call.session.lock();
        const CommunicatorPointer& communicator = call.session.communicators.find(handle);
        const ReceivePointer posted = communicator->order.post(status.MPI_SOURCE, status.MPI_TAG);
        communicator->order.matched(posted, status.MPI_SOURCE, status.MPI_TAG);
        call.session.requests.probed[message] = {
            .type = Request::Type::receive, .communicator = communicator, .receive = posted};
    }
}

std::optional<Request> take_probed(Call& call, const MPI_Message* message) {
    const auto lock = call.session.lock();
    auto node = call.session.requests.probed.extract(message != nullptr ? *message : MPI_MESSAGE_NULL);
    return node ? std::optional(std::move(node.mapped())) : std::nullopt;
}

int match(Call& call, const auto& run, int, int, MPI_Comm handle, const MPI_Message* message, MPI_Status*& status) {
    const OwnStatus own(status);
    const int code = plain(call, run);
    if (code == MPI_SUCCESS) {
        keep_probed(call, handle, *message, *status);
    }
    return code;
}

int poll_match(Call& call, const auto& run, int, int, MPI_Comm handle, const int* flag, const MPI_Message* message,
               MPI_Status*& status) {
    const OwnStatus own(status);
    const int code = run();
    call.enter_poll(code != MPI_SUCCESS || *flag != 0);
    if (code == MPI_SUCCESS && *flag != 0) {
        keep_probed(call, handle, *message, *status);
    }
    return code;
}

int receive_matched(Call& call, const auto& run, void*, int, MPI_Datatype, const MPI_Message* message,
                    MPI_Status*& status) {
    const OwnStatus own(status);
    std::optional<Request> request = take_probed(call, message);
    const int code = plain(call, run);
    if (request) {
        const auto lock = call.session.lock();
        log_completion(call, *request, took_message(code) ? status : nullptr);
    }
    return code;
}

int post_matched(Call& call, const auto& run, void*, int, MPI_Datatype, const MPI_Message* message,
                 const MPI_Request* made) {
    std::optional<Request> request = take_probed(call, message);
    const int code = plain(call, run);
    if (request && code == MPI_SUCCESS) {
        const auto lock = call.session.lock();
        call.session.requests.add(*made, std::move(*request));
    }
    return code;
}

}  // namespace
}  // namespace muster::record

MUSTER_WRAP(Send, 6, send)
MUSTER_WRAP(Bsend, 6, send)
MUSTER_WRAP(Ssend, 6, send)
MUSTER_WRAP(Rsend, 6, send)
MUSTER_WRAP(Isend, 7, send)
MUSTER_WRAP(Ibsend, 7, send)
MUSTER_WRAP(Issend, 7, send)
MUSTER_WRAP(Irsend, 7, send)
MUSTER_WRAP(Send_init, 7, prepare_send)
MUSTER_WRAP(Bsend_init, 7, prepare_send)
MUSTER_WRAP(Ssend_init, 7, prepare_send)
MUSTER_WRAP(Rsend_init, 7, prepare_send)
MUSTER_WRAP(Recv, 7, receive)
MUSTER_WRAP(Irecv, 7, post_receive)
MUSTER_WRAP(Recv_init, 7, prepare_receive)
MUSTER_WRAP(Sendrecv, 12, exchange)
MUSTER_WRAP(Sendrecv_replace, 9, exchange)
MUSTER_WRAP(Start, 1, start)
MUSTER_WRAP(Startall, 2, start_all)
MUSTER_WRAP(Probe, 4, plain)
MUSTER_WRAP(Buffer_detach, 2, plain)
MUSTER_WRAP(Iprobe, 5, poll_probe)
MUSTER_WRAP(Mprobe, 5, match)
MUSTER_WRAP(Improbe, 6, poll_match)
MUSTER_WRAP(Mrecv, 5, receive_matched)
MUSTER_WRAP(Imrecv, 5, post_matched)
