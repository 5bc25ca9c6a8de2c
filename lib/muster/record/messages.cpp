#include <muster/record/messages.hpp>

namespace muster::record {
namespace {

bool is_cancelled(const MPI_Status& status) {
    int flag = 0;
    PMPI_Test_cancelled(&status, &flag);
    return flag != 0;
}

Entry receive_entry(Call& call, const Communicator& communicator, const MPI_Status& status, std::uint64_t number) {
    // Another thread may have numbered a later message since this call first read the clock.
    const Ticks ticks = call.session.is_threaded ? call.lane.ticks() : call.end();
    return {.ticks = ticks,
            .type = Entry::Type::recv,
            .number = number,
            .bytes = size_of(status),
            .peer = communicator.world_rank(status.MPI_SOURCE),
            .tag = status.MPI_TAG,
            .communicator = communicator.id};
}

void log_posted(Call& call, Communicator& communicator, const ReceivePointer& receive, const MPI_Status& status) {
    communicator.order.matched(receive, status.MPI_SOURCE, status.MPI_TAG);
    const Entry entry = receive_entry(call, communicator, status, receive->number);
    if (entry.number != trace::unnumbered) {
        call.lane.add(entry);
    } else {
        call.lane.add_in_doubt(entry, receive);
    }
}

void log_cancelled(Call& call, const std::string& what) {
    call.lane.add(
        {.ticks = call.end(), .name = call.session.journal.name("cancelled " + what), .type = Entry::Type::instant});
}

bool has_completed(const Request& request, MPI_Status& status) {
    int flag = 0;
    return PMPI_Request_get_status(request.handle, &flag, &status) == MPI_SUCCESS && flag != 0;
}

}  // namespace

bool took_message(int code) {
    int kind = MPI_SUCCESS;
    return code == MPI_SUCCESS || (PMPI_Error_class(code, &kind) == MPI_SUCCESS && kind == MPI_ERR_TRUNCATE);
}

void log_send(Call& call, Communicator& communicator, int destination, int tag, std::int64_t bytes) {
    if (communicator.has_peer(destination) && tag >= 0 && bytes >= 0) {
        call.lane.add({.ticks = call.begin,
                       .type = Entry::Type::send,
                       .number = communicator.order.next_send(destination, tag),
                       .bytes = bytes,
                       .peer = communicator.world_rank(destination),
                       .tag = tag,
                       .communicator = communicator.id});
    }
}

void log_receive(Call& call, Communicator& communicator, const MPI_Status& status) {
    if (!communicator.has_peer(status.MPI_SOURCE)) {
        return;
    }
    if (const std::optional<std::uint64_t> number =
            communicator.order.next_receive(status.MPI_SOURCE, status.MPI_TAG)) {
        call.lane.add(receive_entry(call, communicator, status, *number));
    } else {
        log_posted(call, communicator, communicator.order.post(status.MPI_SOURCE, status.MPI_TAG), status);
    }
}

void log_completion(Call& call, Request& request, const MPI_Status* status) {
    if (!std::exchange(request.is_active, false)) {
        return;
    }
    if (status == nullptr) {
        if (request.receive) {
            request.communicator->order.withdraw(request.receive);
        }
        return;
    }
    switch (request.type) {
        case Request::Type::send:
            if (is_cancelled(*status)) {
                log_cancelled(call, "send");
            }
            return;
        case Request::Type::receive:
            if (is_cancelled(*status)) {
                request.communicator->order.withdraw(request.receive);
                return log_cancelled(call, "receive");
            }
            return log_posted(call, *request.communicator, request.receive, *status);
        case Request::Type::file:
            request.entry.bytes = size_of(*status);
            [[fallthrough]];
        case Request::Type::collective:
            request.entry.ticks = call.end();
            return call.lane.add(request.entry);
    }
}

void tend_orphans(Call& call) {
    std::vector<Request>& orphans = call.session.requests.orphans;
    for (Request& orphan : orphans) {
        if (MPI_Status status{}; has_completed(orphan, status)) {
            call.read_end_again();
            log_completion(call, orphan, &status);
            PMPI_Request_free(&orphan.handle);
        }
    }
    std::erase_if(orphans, [](const Request& orphan) { return !orphan.is_active; });
}

void settle_receives(Call& call) {
    tend_orphans(call);
    for (Request& orphan : call.session.requests.orphans) {
        log_completion(call, orphan, nullptr);
        PMPI_Request_free(&orphan.handle);
    }
    call.session.requests.for_each([&](Request& request) {
        if (request.is_active && request.receive) {
            MPI_Status status{};
            const bool is_complete = has_completed(request, status);
            call.read_end_again();
            log_completion(call, request, is_complete ? &status : nullptr);
        }
    });
}

}  // namespace muster::record
