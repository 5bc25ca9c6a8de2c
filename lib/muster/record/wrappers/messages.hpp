#pragma once

// The calls that send, receive and probe.

#include <muster/record/wrappers/handler.hpp>

namespace muster::record::handlers {

inline int send(Call& call, Run run, const void*, MPI_Count count, MPI_Datatype type, int destination, int tag,
                MPI_Comm handle) {
    const Outgoing message = outgoing(call, count, type, destination, tag, handle);
    call.enter();
    call.send(message);
    const int code = run();
    call.end_send(code == MPI_SUCCESS);
    return code;
}

inline int post_send(Call& call, Run run, const void*, MPI_Count count, MPI_Datatype type, int destination, int tag,
                     MPI_Comm handle, const MPI_Request* made) {
    Request& request = new_request(call);
    request.send = outgoing(call, count, type, destination, tag, handle);
    call.enter({.request = request.id});
    call.send(request.send);
    const int code = run();
    request.send.time = call.end_send(code == MPI_SUCCESS);
    return keep_request(call, request, code, made);
}

inline int prepare_send(Call& call, Run run, const void*, MPI_Count count, MPI_Datatype type, int destination, int tag,
                        MPI_Comm handle, const MPI_Request* made) {
    Request& request = new_request(call, true);
    request.send = outgoing(call, count, type, destination, tag, handle);
    return keep_request(call, request, plain(call, run), made);
}

/// Also for a call that only receives, whose `message` is empty.
inline int send_and_receive(Call& call, Run run, const Outgoing& message, int source, int tag, MPI_Comm handle,
                            MPI_Status*& status) {
    const OwnStatus own(status);
    const CommunicatorPointer communicator = call.communicator(handle);
    call.enter(asked_to_receive(communicator, source, tag));
    call.send(message);
    const int code = run();
    const bool has_worked = took_message(call, code);
    call.end_send(has_worked);
    if (has_worked && communicator) {
        log_receive(call, *communicator, *status);
        tend_orphans(call);
    }
    return code;
}

inline int receive(Call& call, Run run, void*, MPI_Count, MPI_Datatype, int source, int tag, MPI_Comm handle,
                   MPI_Status*& status) {
    return send_and_receive(call, run, {}, source, tag, handle, status);
}

int exchange(Call& call, Run run, const void*, MPI_Count count, MPI_Datatype type, int destination, int tag,
             auto&... rest) {
    MPI_Comm handle = from_end<1>(rest...);
    return send_and_receive(call, run, outgoing(call, count, type, destination, tag, handle), from_end<3>(rest...),
                            from_end<2>(rest...), handle, from_end(rest...));
}

/// Gives `request` its receive, unless MPI will receive nothing.
inline journal::Asked describe_receive(Call& call, Request& request, int source, int tag, MPI_Comm handle) {
    CommunicatorPointer communicator = call.communicator(handle);
    journal::Asked asked = asked_to_receive(communicator, source, tag);
    if (asked.communicator != 0) {
        request.communicator = std::move(communicator);
        request.envelope = envelope_of(source, tag);
    }
    asked.request = request.id;
    return asked;
}

inline int post_send_and_receive(Call& call, Run run, const Outgoing& message, int source, int tag, MPI_Comm handle,
                                 const MPI_Request* made, [[maybe_unused]] bool also_sends) {
    Request& request = new_request(call);
    request.send = message;
#ifdef MPICH_NUMVERSION
    request.has_status = !also_sends;
#endif
    call.enter(describe_receive(call, request, source, tag, handle));
    call.send(message);
    const int code = run();
    request.send.time = call.end_send(code == MPI_SUCCESS);
    if (code == MPI_SUCCESS && request.envelope) {
        record::post_receive(request);
    }
    return keep_request(call, request, code, made);
}

inline int post_receive(Call& call, Run run, void*, MPI_Count, MPI_Datatype, int source, int tag, MPI_Comm handle,
                        const MPI_Request* made) {
    return post_send_and_receive(call, run, {}, source, tag, handle, made, false);
}

int post_exchange(Call& call, Run run, const void*, MPI_Count count, MPI_Datatype type, int destination, int tag,
                  auto... rest) {
    MPI_Comm handle = from_end<1>(rest...);
    return post_send_and_receive(call, run, outgoing(call, count, type, destination, tag, handle), from_end<3>(rest...),
                                 from_end<2>(rest...), handle, from_end(rest...), true);
}

inline int prepare_receive(Call& call, Run run, void*, MPI_Count, MPI_Datatype, int source, int tag, MPI_Comm handle,
                           const MPI_Request* made) {
    Request& request = new_request(call, true);
    describe_receive(call, request, source, tag, handle);
    return keep_request(call, request, plain(call, run), made);
}

/// Its message leaves in parts, so no one time of sending would tell who has waited for whom.
inline int prepare_partitioned(Call& call, Run run, void*, int, MPI_Count, MPI_Datatype, int, int, MPI_Comm, MPI_Info,
                               MPI_Request*) {
    if (!std::exchange(call.session.has_partitioned, true)) {
        say_for_all("the program uses partitioned messages (MPI_Psend_init, MPI_Precv_init), which are not logged");
    }
    return plain(call, run);
}

inline int probe(Call& call, Run run, int source, int tag, MPI_Comm handle, MPI_Status*) {
    call.enter(asked_to_receive(call.communicator(handle), source, tag));
    return run();
}

inline int poll_probe(Call& call, Run run, int source, int tag, MPI_Comm handle, const int* flag, MPI_Status*) {
    call.enter_poll(asked_to_receive(call.communicator(handle), source, tag));
    const int code = run();
    call.end_poll(code != MPI_SUCCESS || *flag != 0);
    return code;
}

/// A matched probe takes its message's place in the order, whenever that is received.
inline void keep_probed(Call& call, MPI_Comm handle, MPI_Message message, const MPI_Status& status) {
    if (const CommunicatorPointer communicator = call.communicator(handle);
        communicator && message != MPI_MESSAGE_NO_PROC) {
        const Envelope arrived{.source = status.MPI_SOURCE, .tag = status.MPI_TAG};
        const ReceivePointer posted = communicator->order.post(arrived);
        communicator->order.matched(posted, arrived);
        call.session.requests.probed[message] = {.is_active = true, .communicator = communicator, .receive = posted};
    }
}

inline Operations take_probed(Call& call, const MPI_Message* message) {
    auto node = call.session.requests.probed.extract(message != nullptr ? *message : MPI_MESSAGE_NULL);
    return node ? std::move(node.mapped()) : Operations();
}

inline int match(Call& call, Run run, int source, int tag, MPI_Comm handle, const MPI_Message* message,
                 MPI_Status*& status) {
    const OwnStatus own(status);
    const int code = probe(call, run, source, tag, handle, status);
    if (code == MPI_SUCCESS) {
        keep_probed(call, handle, *message, *status);
    }
    return code;
}

inline int poll_match(Call& call, Run run, int source, int tag, MPI_Comm handle, const int* flag,
                      const MPI_Message* message, MPI_Status*& status) {
    const OwnStatus own(status);
    const int code = poll_probe(call, run, source, tag, handle, flag, status);
    if (code == MPI_SUCCESS && *flag != 0) {
        keep_probed(call, handle, *message, *status);
    }
    return code;
}

inline int receive_matched(Call& call, Run run, void*, MPI_Count, MPI_Datatype, const MPI_Message* message,
                           MPI_Status*& status) {
    const OwnStatus own(status);
    Operations probed = take_probed(call, message);
    const int code = plain(call, run);
    log_completion(call, probed, 0, took_message(call, code) ? status : nullptr);
    return code;
}

inline int post_matched(Call& call, Run run, void*, MPI_Count, MPI_Datatype, const MPI_Message* message,
                        const MPI_Request* made) {
    Operations probed = take_probed(call, message);
    Request& request = new_request(call);
    request.communicator = std::move(probed.communicator);
    request.receive = std::move(probed.receive);
    call.enter({.request = request.id});
    return keep_request(call, request, run(), made);
}

}  // namespace muster::record::handlers
