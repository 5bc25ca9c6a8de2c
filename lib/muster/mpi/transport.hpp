#pragma once

// Messages between two processes. Nothing here blocks inside MPI, so that several threads can wait at once, and so
// that a process which waits leaves its core to those that work.

#include <muster/base.hpp>

#include <mpi.h>

#include <deque>
#include <functional>
#include <mutex>
#include <optional>

namespace muster::mpi {

/// The most bytes in one call of MPI, whose counts are `int`.
constexpr std::size_t max_piece = std::size_t{1} << 30U;

/// Held around every call of MPI, which then needs no more than MPI_THREAD_SERIALIZED.
[[nodiscard]] std::unique_lock<std::mutex> lock_mpi();

/// Polls until `is_done`, ever more slowly.
void wait_until(const std::function<bool()>& is_done);

using IdleWork = std::function<void()>;
/// What this process does whenever it waits, if anything. Set it while no other thread waits.
void set_idle_work(IdleWork work);

/// Lets MPI get on, and says whether `request` has completed.
[[nodiscard]] bool has_completed(MPI_Request& request);

/// Calls `start` under the lock, and waits for the request that it makes.
void complete(const std::function<void(MPI_Request&)>& start);

/// Messages of any size on their way. Each counts as pending until its receiver has asked for it.
class Outbox {
public:
    Outbox(MPI_Comm communicator, int tag, std::size_t piece = max_piece)
        : communicator_(communicator), tag_(tag), piece_(piece) {}
    Outbox(const Outbox&) = delete;
    Outbox& operator=(const Outbox&) = delete;
    ~Outbox() { drain(); }

    void post(int receiver, Bytes message);
    /// Lets MPI get on, and returns how many messages are left.
    std::size_t pending();
    void drain();

    [[nodiscard]] std::uint64_t bytes_posted() const { return bytes_posted_; }

private:
    struct Posted {
        Bytes message;
        std::vector<MPI_Request> requests;
    };

    MPI_Comm communicator_;
    int tag_;
    std::size_t piece_;
    std::deque<Posted> posted_;
    std::uint64_t bytes_posted_ = 0;
};

/// A process from which a message with this tag has begun to arrive.
[[nodiscard]] std::optional<int> sender_waiting(MPI_Comm communicator, int tag);

/// The next message of an `Outbox` with this tag and piece size, if it has begun to arrive.
[[nodiscard]] std::optional<Bytes> try_receive(MPI_Comm communicator, int sender, int tag,
                                               std::size_t piece = max_piece);
[[nodiscard]] Bytes receive(MPI_Comm communicator, int sender, int tag, std::size_t piece = max_piece);

}  // namespace muster::mpi
