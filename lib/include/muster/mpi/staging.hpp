#pragma once

// Handing a simulation's steps to other processes of the same mpirun. See muster-mpi(3).

#include <muster/array/live/step_reader.hpp>
#include <muster/array/writer.hpp>
#include <muster/mpi/merge.hpp>

namespace muster::mpi {

class StageLink;

/// Set by the readers.
struct QueueLimits {
    /// What each writer may have on its way before it has to wait.
    std::uint64_t bytes = std::uint64_t{1} << 28U;
    std::uint64_t steps = 2;
    /// How long a writer waits for room, and a reader for another reader, before it throws.
    Seconds timeout = forever;
};

/// Divides a job into writers and readers. It must go before MPI_Finalize, and what is opened with it fails
/// once it has gone.
class MUSTER_API Staging {
public:
    enum class Role : std::uint8_t { writer, reader };

    /// Every process of `job` makes one, in whichever program.
    explicit Staging(Role role, MPI_Comm job = MPI_COMM_WORLD);
    Staging(const Staging&) = delete;
    Staging& operator=(const Staging&) = delete;
    ~Staging();

    /// The processes of this role, for them to use in the place of MPI_COMM_WORLD.
    [[nodiscard]] MPI_Comm communicator() const;
    /// Whether there are processes of the other role.
    [[nodiscard]] bool has_partners() const;

    /// Once on every writer. The options' rank and count are set for it, and their level and threads do not apply.
    /// This, or any call of the writer, throws `Fault::io` once the readers have stopped. The job can go on without
    /// them; its ranks may learn of it at different steps.
    [[nodiscard]] array::Writer open_writer(array::WriterOptions options = {}) const;
    /// Once on every reader. They all make the same calls of `wait` and `release`, and see the same steps.
    [[nodiscard]] array::StepReader open_reader(const QueueLimits& limits = {},
                                                const Context& context = {.threads = 1}) const;

    /// On a reader that cannot go on: makes the writers throw, with `reason` in the message. Without this they throw
    /// too, once the `StepReader` or the staging is gone.
    void give_up(const std::string& reason) const;
    /// After MPI_Finalize, waits until the processes of the other role on this machine have exited. A launcher may kill
    /// them when this one exits with a failure.
    void outlive_local_partners() const;

    /// For muster's own use. Throws unless this process has `role`, and partners.
    [[nodiscard]] const std::shared_ptr<StageLink>& link(Role role) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace muster::mpi
