#include <muster/record/rank/messages.hpp>

namespace muster::record {
namespace {

bool is_cancelled(const MPI_Status& status) {
    int flag = 0;
    PMPI_Test_cancelled(&status, &flag);
    return flag != 0;
}

std::optional<MPI_Status> status_if_complete(MPI_Request handle) {
    int flag = 0;
    MPI_Status status{};
    PMPI_Request_get_status(handle, &flag, &status);
    return flag != 0 ? std::optional(status) : std::nullopt;
}

// What the program has named, MPI need not tell.
Envelope arrived_for(Envelope posted, const MPI_Status& status) {
    return {.source = posted.source == Envelope::any ? status.MPI_SOURCE : posted.source,
            .tag = posted.tag == Envelope::any ? status.MPI_TAG : posted.tag};
}

void tell_late_numbers(Turn& turn, MessageOrder& order) {
    for (const ReceivePointer& receive : order.numbered_late) {
        turn.session.journal.settle(receive->logged_at, receive->number);
    }
    order.numbered_late.clear();
}

// What stands in a matched receive's way has its outcome already, and MPI tells it unless the data are still coming.
void ask_for_obstacles(Turn& turn, MessageOrder& order, const Receive& receive) {
    while (const ReceivePointer obstacle = order.obstacle_of(receive)) {
        const Request* const request = obstacle->request;
        const std::optional<MPI_Status> status =
            request != nullptr && request->has_status && !request->is_claimed && turn.is_alone()
                ? status_if_complete(request->handle)
                : std::nullopt;
        if (!status) {
            return;
        }
        if (request->is_cancelling && is_cancelled(*status)) {
            order.withdraw(obstacle);
        } else {
            order.matched(obstacle, arrived_for(obstacle->envelope, *status));
        }
    }
}

journal::Message message_of(const Communicator& communicator, Envelope envelope, std::int64_t bytes) {
    return {.bytes = bytes,
            .peer = communicator.groups->world_rank(envelope.source),
            .tag = envelope.tag,
            .communicator = communicator.id};
}

void log_posted(Turn& turn, Communicator& communicator, const ReceivePointer& receive, Envelope arrived,
                std::int64_t bytes, journal::RequestId id) {
    communicator.order.matched(receive, arrived);
    ask_for_obstacles(turn, communicator.order, *receive);
    tell_late_numbers(turn, communicator.order);
    journal::Message message = message_of(communicator, receive->envelope, bytes);
    message.number = receive->number;
    message.request = id;
    if (message.number != trace::unnumbered) {
        turn.log(Type::recv, 0, message);
    } else if (!turn.session.is_paused) {
        receive->logged_at = turn.session.journal.add_in_doubt(turn.head(Type::recv, 0, turn.time()), message);
    }
}

// A wildcard stays unsettled, so that the receives which it may have overtaken are not paired wrongly.
void log_without_status(Turn& turn, const Operations& request, journal::RequestId id) {
    if (const Envelope posted = request.receive->envelope; !posted.is_wildcard()) {
        log_posted(turn, *request.communicator, request.receive, posted, trace::unknown, id);
    } else {
        turn.log(Type::recv, 0, journal::Message{.communicator = request.communicator->id, .request = id});
    }
}

void withdraw_receive(Turn& turn, Operations& request) {
    request.communicator->order.withdraw(request.receive);
    tell_late_numbers(turn, request.communicator->order);
}

void complete_if_possible(Turn& turn, Request& request) {
    const std::optional<MPI_Status> status = turn.ask([&] { return status_if_complete(request.handle); });
    if (status) {
        turn.fresh_time();
        log_completion(turn, request, request.id, &*status);
    }
}

void free_orphan(Turn& turn, Request& orphan) {
    // The message that it is still to take will come before those of later receives.
    if (orphan.is_active && orphan.receive && !orphan.receive->envelope.is_wildcard() && !orphan.is_cancelling) {
        orphan.is_active = false;
    }
    log_completion(turn, orphan, orphan.id, nullptr);
    turn.ask([&] { return PMPI_Request_free(&orphan.handle); });
    turn.session.requests.erase(orphan);
}

}  // namespace

std::int64_t size_of(std::int64_t count, MPI_Datatype type) {
    MPI_Count size = 0;
    if (count < 0 || (count > 0 && (type == MPI_DATATYPE_NULL || type == MPI_Datatype{} ||
                                    PMPI_Type_size_x(type, &size) != MPI_SUCCESS))) {
        return trace::unknown;
    }
    return count * size;
}

std::int64_t size_of(const MPI_Status& status) {
    int count = 0;
    if (PMPI_Get_count(&status, MPI_BYTE, &count) == MPI_SUCCESS && count >= 0) {
        return count;
    }
    MPI_Count large = 0;
    return PMPI_Get_elements_x(&status, MPI_BYTE, &large) == MPI_SUCCESS && large >= 0 ? large : trace::unknown;
}

bool took_message(Turn& turn, int code) {
    return code == MPI_SUCCESS || turn.ask([&] {
        int kind = MPI_SUCCESS;
        return PMPI_Error_class(code, &kind) == MPI_SUCCESS && kind == MPI_ERR_TRUNCATE;
    });
}

Envelope envelope_of(int source, int tag) {
    return {.source = source == MPI_ANY_SOURCE ? Envelope::any : source,
            .tag = tag == MPI_ANY_TAG ? Envelope::any : tag};
}

journal::Asked asked_to_receive(const CommunicatorPointer& communicator, int source, int tag) {
    if (!communicator || (source != MPI_ANY_SOURCE && !communicator->groups->has_peer(source))) {
        return {};
    }
    return {.communicator = communicator->id,
            .peer = communicator->groups->world_rank(source),
            .tag = envelope_of(source, tag).tag};
}

Outgoing outgoing(Turn& turn, MPI_Count count, MPI_Datatype type, int destination, int tag, MPI_Comm handle) {
    Outgoing send{.communicator = turn.communicator(handle), .destination = destination, .tag = tag};
    if (send.communicator && send.communicator->groups->has_peer(destination) && tag >= 0) {
        send.bytes = turn.ask([&] { return size_of(count, type); });
    } else {
        send.communicator = nullptr;
    }
    return send;
}

void log_send(Turn& turn, Outgoing& send) {
    if (send.communicator) {
        journal::Message message = message_of(*send.communicator, {send.destination, send.tag}, send.bytes);
        message.number = send.communicator->order.next_send(send.destination, send.tag);
        send.time = turn.time();
        turn.log(Type::send, 0, message);
    }
}

void withdraw_send(Turn& turn, Outgoing& send, std::string_view name) {
    if (!send.communicator || send.time == 0) {
        return;
    }
    send.communicator->order.take_back_send(send.destination, send.tag);
    turn.session.journal.add({.type = Type::withdrawal, .name = turn.name(name), .time = turn.fresh_time()},
                             journal::Withdrawal{.sent = std::exchange(send.time, 0),
                                                 .peer = send.communicator->groups->world_rank(send.destination),
                                                 .tag = send.tag,
                                                 .communicator = send.communicator->id});
}

void log_receive(Turn& turn, Communicator& communicator, const MPI_Status& status) {
    if (!communicator.groups->has_peer(status.MPI_SOURCE)) {
        return;
    }
    const std::int64_t bytes = turn.ask([&] { return size_of(status); });
    const Envelope arrived{.source = status.MPI_SOURCE, .tag = status.MPI_TAG};
    if (const std::uint64_t number = communicator.order.next_receive(arrived); number != trace::unnumbered) {
        journal::Message message = message_of(communicator, arrived, bytes);
        message.number = number;
        turn.log(Type::recv, 0, message);
    } else {
        log_posted(turn, communicator, communicator.order.post(arrived), arrived, bytes, 0);
    }
}

void post_receive(Request& request) {
    if (request.receive) {
        request.receive->request = nullptr;
    }
    request.receive = request.communicator->order.post(*request.envelope);
    request.receive->request = &request;
}

void log_collective(Turn& turn, NameId name, trace::Operation operation, const journal::Collective& collective) {
    if (!turn.session.is_paused) {
        journal::Head head = turn.head(Type::collective, name, turn.time());
        head.variant = static_cast<std::uint8_t>(operation);
        turn.session.journal.add(head, collective);
    }
}

void log_completion(Turn& turn, Operations& request, journal::RequestId id, const MPI_Status* status) {
    if (!std::exchange(request.is_active, false)) {
        return;
    }
    const bool was_cancelled = std::exchange(request.is_cancelling, false) && status != nullptr &&
                               turn.ask([&] { return is_cancelled(*status); });
    const auto bytes = [&] { return turn.ask([&] { return size_of(*status); }); };
    if (request.receive && (status == nullptr || was_cancelled)) {
        withdraw_receive(turn, request);
    }
    if (status == nullptr || !(request.receive || request.collective || request.is_transfer)) {
        if (was_cancelled) {
            withdraw_send(turn, request.send, "cancelled send");
        }
        if (id != 0) {
            turn.thread.completed.push_back(id);
        }
    } else if (request.receive && was_cancelled) {
        turn.log(Type::completion, turn.name("cancelled receive"), journal::Outcome{.request = id});
    } else if (request.receive && !request.has_status) {
        log_without_status(turn, request, id);
    } else if (request.receive) {
        log_posted(turn, *request.communicator, request.receive, arrived_for(request.receive->envelope, *status),
                   bytes(), id);
    } else if (request.collective) {
        log_collective(turn, request.maker, request.operation, *request.collective);
    } else {
        turn.log(Type::completion, request.maker, journal::Outcome{.bytes = bytes(), .request = id});
    }
}

// More than a call can add, so that they do not pile up.
void tend_orphans(Turn& turn) {
    Requests& requests = turn.session.requests;
    for (std::size_t left = std::min<std::size_t>(requests.orphan_count(), 2); left > 0; --left) {
        if (Request* const orphan = requests.claim_orphan()) {
            complete_if_possible(turn, *orphan);
            orphan->is_active ? requests.release_as_orphan(*orphan) : free_orphan(turn, *orphan);
        }
    }
}

void free_orphans(Turn& turn, const CommunicatorPointer& communicator) {
    Requests& requests = turn.session.requests;
    for (std::size_t left = requests.orphan_count(); left > 0; --left) {
        Request* const orphan = requests.claim_orphan();
        if (orphan == nullptr) {
            return;
        }
        if (communicator && orphan->communicator != communicator && orphan->send.communicator != communicator) {
            requests.release_as_orphan(*orphan);
            continue;
        }
        complete_if_possible(turn, *orphan);
        free_orphan(turn, *orphan);
    }
}

void settle_receives(Turn& turn) {
    free_orphans(turn, nullptr);
    for (MPI_Request handle : turn.session.requests.handles()) {
        if (Request* const request = turn.session.requests.claim(handle);
            request != nullptr && request->receive && request->is_active) {
            complete_if_possible(turn, *request);
            log_completion(turn, *request, 0, nullptr);
        }
    }
}

}  // namespace muster::record
