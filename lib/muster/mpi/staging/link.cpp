#include <muster/mpi/staging/link.hpp>

#include <muster/base/fail.hpp>

#include <cstdio>

namespace muster::mpi {
namespace {

enum class Notice : std::uint8_t { terms, stored, farewell };

Bytes begin_notice(Notice kind) {
    Bytes notice;
    put(notice, kind);
    return notice;
}

}  // namespace

StageLink::StageLink(Role role, MPI_Comm all, MPI_Comm own, std::vector<int> writers, std::vector<int> readers)
    : role_(role),
      all_(all),
      writers_(std::move(writers)),
      readers_(std::move(readers)),
      outbox_(all, role == Role::writer ? wire::frame_tag : wire::notice_tag) {
    MPI_Comm_dup(own, &peers_);
    MPI_Comm_rank(peers_, &rank_);
}

// MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF, while all of MPI still works.
std::shared_ptr<StageLink> StageLink::join(Role role, MPI_Comm all, MPI_Comm own, std::vector<int> writers,
                                           std::vector<int> readers) {
    const std::shared_ptr<StageLink> link(new StageLink(role, all, own, std::move(writers), std::move(readers)));
    int key = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, finalise, &key, nullptr);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, new std::shared_ptr(link));
    MPI_Comm_free_keyval(&key);
    return link;
}

int StageLink::finalise(MPI_Comm /*self*/, int /*key*/, void* link, void* /*state*/) {
    const std::unique_ptr<std::shared_ptr<StageLink>> held(static_cast<std::shared_ptr<StageLink>*>(link));
    try {
        (*held)->settle();
        return MPI_SUCCESS;
    } catch (const std::exception&) {
        return MPI_ERR_OTHER;
    }
}

void StageLink::open() {
    if (std::exchange(is_opened_, true) || has_left_) {
        fail(Fault::usage, "staging: each process can open one writer or reader");
    }
}

const std::map<std::size_t, StageLink::Farewell>& StageLink::listen() {
    while (const std::optional<int> sender = sender_waiting(all_, wire::notice_tag)) {
        const Bytes notice = receive(all_, *sender, wire::notice_tag);
        ByteReader reader(notice);
        if (const auto kind = reader.get<Notice>(); kind == Notice::terms) {
            terms_ = Terms{.limits = reader.get<QueueLimits>(), .stores = reader.get<bool>()};
        } else if (kind == Notice::stored) {
            is_stored_ = true;
        } else {
            farewells_[std::ranges::lower_bound(readers_, *sender) - readers_.begin()] = {
                .step = reader.get<array::Step>(),
                .meetings = reader.get<std::uint64_t>(),
                .reason = std::string(reader.string())};
        }
    }
    return farewells_;
}

void StageLink::leave(const std::string& reason) {
    if (role_ == Role::writer) {
        return end_frames(wire::abandoned);
    }
    if (std::exchange(has_left_, true)) {
        return;
    }
    Bytes notice = begin_notice(Notice::farewell);
    put(notice, progress.step);
    put(notice, progress.meetings);
    put_string(notice, reason);
    for (std::size_t process = 0; process < writers() + readers(); ++process) {
        if (std::cmp_not_equal(process, readers_[rank_])) {
            outbox_.post(static_cast<int>(process), notice);
        }
    }
}

void StageLink::post_frame(std::size_t reader, Bytes message) { outbox_.post(readers_[reader], std::move(message)); }

void StageLink::end_frames(std::uint8_t last) {
    for (std::size_t reader = std::exchange(has_left_, true) ? readers() : 0; reader < readers(); ++reader) {
        post_frame(reader, Bytes(ByteView(&last, 1)));
    }
}

void StageLink::offer(const Terms& terms) {
    Bytes notice = begin_notice(Notice::terms);
    put(notice, terms.limits);
    put(notice, terms.stores);
    for (const int writer : writers_) {
        outbox_.post(writer, notice);
    }
}

void StageLink::tell_stored(std::size_t writer) {
    if (!has_left_) {
        outbox_.post(writers_[writer], begin_notice(Notice::stored));
    }
}

std::optional<Bytes> StageLink::take_frame(std::size_t writer) {
    std::optional<Bytes> message = try_receive(all_, writers_[writer], wire::frame_tag);
    ended_writers_ += static_cast<std::size_t>(message && wire::is_last(message->back()));
    return message;
}

void StageLink::settle() {
    // A reader that the program has left open would take the frames first.
    set_idle_work({});
    leave();
    const bool reads = role_ == Role::reader;
    const Backoff backoff(terms_ && terms_->stores ? terms_->limits.timeout : forever);
    std::optional<MPI_Request> barrier;
    wait_until([&] {
        while (const std::optional<int> sender = sender_waiting(all_, wire::frame_tag)) {
            static_cast<void>(take_frame(std::ranges::lower_bound(writers_, *sender) - writers_.begin()));
        }
        if (listen().size() < readers() - (reads ? 1 : 0)) {
            abort_if_readers_stall(backoff, barrier);
            return false;
        }
        return pending() == 0 && (!reads || ended_writers_ == writers());
    });
    // A writer may yet call MPI_Abort, and Open MPI's launcher can crash or hang if others are finalising then.
    complete([&](MPI_Request& request) { MPI_Ibarrier(all_, &request); });
    MPI_Comm_free(&peers_);
    MPI_Comm_free(&all_);
}

// MPI_Finalize cannot return while a stager is stuck. Once every writer has waited here for the timeout that the user
// gave, no work is left to lose, and nothing else can end the job.
void StageLink::abort_if_readers_stall(const Backoff& backoff, std::optional<MPI_Request>& barrier) const {
    if (!backoff.has_run_out()) {
        return;
    }
    if (!barrier) {
        MPI_Ibarrier(peers_, &barrier.emplace());
    }
    if (has_completed(*barrier) && rank_ == 0) {
        static_cast<void>(std::fputs("muster: a stager is stuck, and keeps MPI_Finalize from returning\n", stderr));
        MPI_Abort(all_, 2);
    }
}

}  // namespace muster::mpi
