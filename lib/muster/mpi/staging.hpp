#pragma once

// Handing a simulation's steps to other processes of the same mpirun. See muster-mpi(3).

#include <muster/array/live/live_merge.hpp>
#include <muster/array/writer.hpp>
#include <muster/mpi/merge.hpp>

namespace muster::mpi {

/// Set by the readers.
struct QueueLimits {
    /// What each writer may have on its way before it has to wait.
    std::uint64_t bytes = std::uint64_t{1} << 28U;
    std::uint64_t steps = 2;
    /// How long a writer waits for room, and a reader for another reader, before it throws.
    Seconds timeout = std::chrono::minutes(10);
};

/// Divides a job into writers and readers. It must outlive what is opened with it, and go before MPI_Finalize.
class MUSTER_API Staging {
public:
    enum class Role : std::uint8_t { writer, reader };

    /// Every process of `job` makes one, in whichever program.
    explicit Staging(Role role, MPI_Comm job = MPI_COMM_WORLD);
    Staging(const Staging&) = delete;
    Staging& operator=(const Staging&) = delete;
    ~Staging();

    /// The processes of this role, for them to use in the place of MPI_COMM_WORLD.
    [[nodiscard]] MPI_Comm communicator() const { return own_; }
    /// Whether there are processes of the other role.
    [[nodiscard]] bool has_partners() const { return !writers_.empty() && !readers_.empty(); }

    /// Once on every writer. The options' rank and count are set for it, and their level and threads do not apply.
    [[nodiscard]] array::Writer open_writer(array::WriterOptions options = {}) const;
    /// Once on every reader. They all make the same calls of `wait` and `release`, and see the same steps.
    [[nodiscard]] array::StepReader open_reader(const QueueLimits& limits = {},
                                                const Context& context = {.threads = 1}) const;

    /// Between all processes of the job, and the ranks in it of each role.
    struct Network {
        MPI_Comm communicator;
        std::span<const int> writers;
        std::span<const int> readers;
        /// Among those of this role.
        int rank;
    };
    /// Throws unless this process has `role`, and partners.
    [[nodiscard]] Network network(Role role) const;

private:
    Role role_;
    MPI_Comm all_ = MPI_COMM_NULL;
    MPI_Comm own_ = MPI_COMM_NULL;
    std::vector<int> writers_;
    std::vector<int> readers_;
};

struct Stage {
    array::LiveMerge merge;
    QueueLimits limits;
    Writing writing = Writing::independent;
    std::string path;
    Overwrite overwrite = Overwrite::no;
    /// Called when another stager has not answered within the timeout. Nothing but MPI_Abort can end the job then.
    std::function<void(const Error&)> on_stall;
};

/// On every reader: writes all the steps to one native file, in place. If one fails, all throw its error.
MUSTER_API void stage(const Staging& staging, const Context& context, const Stage& options);

}  // namespace muster::mpi
