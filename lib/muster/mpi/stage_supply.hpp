#pragma once

#include <muster/base/chore.hpp>
#include <muster/mpi/stage_wire.hpp>

namespace muster::mpi {

/// One reader's end of staging. It has every writer's records and the tiles of its own region, and asks the other
/// readers for any others. It answers them, and takes in the next step, whenever this process waits inside muster.
class StageSupply final : public array::StepSupply {
public:
    /// `before_meeting` precedes each collective call, so that a reader that has failed can meet the others there.
    StageSupply(const Staging& staging, const QueueLimits& limits, std::function<void(const Error&)> on_stall = {},
                std::function<void()> before_meeting = {});
    ~StageSupply() override;

    /// Both are collective.
    array::StepStatus wait(Seconds timeout) override;
    void release() override;

    /// While a step is held, has a thread answer the others, so that this process may compute or wait in calls of its
    /// own.
    void answer_in_background();
    /// Does what the others may be waiting for. Safe on any thread.
    void attend();
    /// Nobody waits for longer than the timeout after this.
    void note_progress() { last_progress_ = std::chrono::steady_clock::now(); }

private:
    void answer_requests();
    void take_frames(std::size_t number);
    [[nodiscard]] std::shared_ptr<const Bytes> fetch(std::size_t writer, std::size_t owner,
                                                     const array::TileAddress& address);
    template <std::size_t count>
    void agree_on_most(std::array<int, count>& values);
    void check_patience();

    Staging::Network network_;
    MPI_Comm readers_ = MPI_COMM_NULL;
    QueueLimits limits_;
    std::function<void(const Error&)> on_stall_;
    std::function<void()> before_meeting_;
    std::atomic<std::chrono::steady_clock::time_point> last_progress_;
    std::unique_ptr<Outbox> replies_;
    std::mutex attending_;
    std::mutex fetching_;
    bool answers_in_background_ = false;
    std::optional<Chore> answerer_;
};

}  // namespace muster::mpi
