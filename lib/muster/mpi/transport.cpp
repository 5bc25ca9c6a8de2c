#include <muster/mpi/transport.hpp>

#include <algorithm>
#include <chrono>
#include <thread>

namespace muster::mpi {
namespace {

IdleWork idle_work;

// A message is a series of full pieces, and then one that is not full.
bool try_append_piece(MPI_Comm communicator, int sender, int tag, Bytes& message, std::size_t& size) {
    int found = 0;
    int count = 0;
    {
        const auto lock = lock_mpi();
        MPI_Status status;
        MPI_Iprobe(sender, tag, communicator, &found, &status);
        if (found == 0) {
            return false;
        }
        MPI_Get_count(&status, MPI_BYTE, &count);
    }
    size = static_cast<std::size_t>(count);
    // If there is no memory for it, the piece can still be received later.
    std::uint8_t* const into = message.extend(size);
    complete([&](MPI_Request& request) { MPI_Irecv(into, count, MPI_BYTE, sender, tag, communicator, &request); });
    return true;
}

}  // namespace

std::unique_lock<std::mutex> lock_mpi() {
    static std::mutex mutex;
    return std::unique_lock(mutex);
}

void set_idle_work(IdleWork work) { idle_work = std::move(work); }

void wait_until(const std::function<bool()>& is_done) {
    using namespace std::chrono_literals;
    using Clock = std::chrono::steady_clock;
    for (const Clock::time_point start = Clock::now(); !is_done();) {
        const Clock::duration waited = Clock::now() - start;
        if (idle_work) {
            idle_work();
        }
        if (waited < 300us) {
            std::this_thread::yield();
        } else {
            std::this_thread::sleep_for(std::min<Clock::duration>(waited / 16, 2ms));
        }
    }
}

bool has_completed(MPI_Request& request) {
    const auto lock = lock_mpi();
    int done = 0;
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    return done != 0;
}

void complete(const std::function<void(MPI_Request&)>& start) {
    MPI_Request request = MPI_REQUEST_NULL;
    {
        const auto lock = lock_mpi();
        start(request);
    }
    wait_until([&] { return has_completed(request); });
}

void Outbox::post(int receiver, Bytes message) {
    bytes_posted_ += message.size();
    Posted& posted = posted_.emplace_back(Posted{.message = std::move(message)});
    const auto lock = lock_mpi();
    for (std::size_t at = 0; at <= posted.message.size(); at += piece_) {
        MPI_Issend(posted.message.data() + at, static_cast<int>(std::min(piece_, posted.message.size() - at)), MPI_BYTE,
                   receiver, tag_, communicator_, &posted.requests.emplace_back());
    }
}

std::size_t Outbox::pending() {
    const auto lock = lock_mpi();
    for (int done = 1; done != 0 && !posted_.empty();) {
        std::vector<MPI_Request>& requests = posted_.front().requests;
        MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE);
        if (done != 0) {
            posted_.pop_front();
        }
    }
    return posted_.size();
}

void Outbox::drain() {
    wait_until([this] { return pending() == 0; });
}

std::optional<int> sender_waiting(MPI_Comm communicator, int tag) {
    const auto lock = lock_mpi();
    int found = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, tag, communicator, &found, &status);
    return found != 0 ? std::optional(status.MPI_SOURCE) : std::nullopt;
}

std::optional<Bytes> try_receive(MPI_Comm communicator, int sender, int tag, std::size_t piece) {
    Bytes message;
    std::size_t size = 0;
    if (!try_append_piece(communicator, sender, tag, message, size)) {
        return std::nullopt;
    }
    while (size == piece) {
        wait_until([&] { return try_append_piece(communicator, sender, tag, message, size); });
    }
    return message;
}

Bytes receive(MPI_Comm communicator, int sender, int tag, std::size_t piece) {
    std::optional<Bytes> message;
    wait_until([&] { return (message = try_receive(communicator, sender, tag, piece)).has_value(); });
    return std::move(*message);
}

}  // namespace muster::mpi
