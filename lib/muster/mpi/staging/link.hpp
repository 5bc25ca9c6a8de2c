#pragma once

#include <muster/base/threads/backoff.hpp>
#include <muster/mpi/staging/wire.hpp>

#include <map>

namespace muster::mpi {

/// What joins one process to the rest of a staged job. Every writer has a last message for every reader, and every
/// reader a farewell for every other process, so nobody waits for one that has stopped. The link lasts until
/// MPI_Finalize, which sends those that the program has not, and takes in all that is still on its way.
/// From one thread at a time, but `take_frame` may run beside the rest.
class StageLink {
public:
    using Role = Staging::Role;

    /// What the readers ask of the writers.
    struct Terms {
        QueueLimits limits;
        /// The readers write a file, and a writer's `close` waits until its steps are in it.
        bool stores = false;
    };
    struct Farewell {
        /// The last that the reader got.
        array::Step step = array::no_step;
        /// How many collective calls of the readers it has completed.
        std::uint64_t meetings = 0;
        /// Empty unless it has failed.
        std::string reason;
    };

    /// Collective over `all`, which it owns from then on. `own` has the processes of `role`.
    [[nodiscard]] static std::shared_ptr<StageLink> join(Role role, MPI_Comm all, MPI_Comm own,
                                                         std::vector<int> writers, std::vector<int> readers);

    [[nodiscard]] std::size_t writers() const { return writers_.size(); }
    [[nodiscard]] std::size_t readers() const { return readers_.size(); }
    /// The processes of this role, and this one's rank among them.
    [[nodiscard]] MPI_Comm peers() const { return peers_; }
    [[nodiscard]] int rank() const { return rank_; }

    /// Throws if a writer or reader has been opened before.
    void open();
    /// Takes in the readers' notices. Returns the farewells so far, by reader.
    const std::map<std::size_t, Farewell>& listen();
    /// Tells the others that this process takes no further part, unless it has before. It does not wait.
    /// Only a reader gives a `reason`.
    void leave(const std::string& reason = {});

    // A writer's side.
    [[nodiscard]] const std::optional<Terms>& terms() const { return terms_; }
    [[nodiscard]] bool is_stored() const { return is_stored_; }
    /// `message` ends with its type.
    void post_frame(std::size_t reader, Bytes message);
    [[nodiscard]] std::size_t pending() { return outbox_.pending(); }
    /// Leaves with `wire::closed` or `wire::abandoned`.
    void end_frames(std::uint8_t last);

    // A reader's side.
    void offer(const Terms& terms);
    void tell_stored(std::size_t writer);
    [[nodiscard]] std::optional<Bytes> take_frame(std::size_t writer);
    [[nodiscard]] bool has_frames() const { return sender_waiting(all_, wire::frame_tag).has_value(); }
    /// What this reader's farewell will say.
    Farewell progress;
    /// Of the readers' collective calls. Here, since MPI may still use it after a reader has given one up.
    std::array<int, 2> votes{};

private:
    StageLink(Role role, MPI_Comm all, MPI_Comm own, std::vector<int> writers, std::vector<int> readers);

    static int finalise(MPI_Comm, int key, void* link, void*);
    void settle();
    void abort_if_readers_stall(const Backoff& backoff, std::optional<MPI_Request>& barrier) const;

    Role role_;
    MPI_Comm all_;
    MPI_Comm peers_ = MPI_COMM_NULL;
    int rank_ = 0;
    std::vector<int> writers_;
    std::vector<int> readers_;
    /// A writer's frames, or a reader's notices.
    Outbox outbox_;
    std::optional<Terms> terms_;
    std::map<std::size_t, Farewell> farewells_;
    std::size_t ended_writers_ = 0;
    bool is_opened_ = false;
    bool is_stored_ = false;
    bool has_left_ = false;
};

}  // namespace muster::mpi
