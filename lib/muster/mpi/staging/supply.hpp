#pragma once

#include <muster/base/threads/periodic_thread.hpp>
#include <muster/mpi/group.hpp>
#include <muster/mpi/staging/link.hpp>

namespace muster::mpi {

/// One reader's end of staging. It has every writer's records and the tiles of its own region, and asks the other
/// readers for any others. It answers them, and takes in the next step, whenever this process waits inside muster.
class StageSupply final : public array::StepSupply {
public:
    /// For a program's own reader. While a step is held, a thread answers the others, so that this process may compute
    /// or wait in calls of its own.
    StageSupply(const Context& context, std::shared_ptr<StageLink> link, const QueueLimits& limits)
        : StageSupply(context, std::move(link), limits, nullptr) {}
    /// For stagers, which fail together through `group`, and have stored each step that they release.
    StageSupply(std::shared_ptr<StageLink> link, const QueueLimits& limits, Group& group)
        : StageSupply(group.context(), std::move(link), limits, &group) {}
    ~StageSupply() override;

    /// Both are collective.
    array::StepStatus wait(Timeout timeout) override;
    void release() override;

    /// Does what the others may be waiting for. Safe on any thread.
    void attend();

private:
    StageSupply(const Context& context, std::shared_ptr<StageLink> link, const QueueLimits& limits, Group* group);

    void answer_requests();
    void take_frames(std::size_t number);
    void report_failure();
    void dismiss_closed_writers();
    void check_readers() const;
    [[nodiscard]] Bytes fetch(std::size_t writer, std::size_t owner, const array::TileAddress& address);
    [[nodiscard]] std::array<int, 2> agree_on_most(std::array<int, 2> votes);
    /// `is_needed` tells whether the wait is in vain, now that this reader has left.
    void wait_for_readers(const std::function<bool()>& is_done,
                          const std::function<bool(std::size_t, const StageLink::Farewell&)>& is_needed);

    std::shared_ptr<StageLink> link_;
    Seconds timeout_;
    Group* group_;
    std::unique_ptr<Outbox> replies_;
    std::mutex attending_;
    std::mutex fetching_;
    /// Of taking frames, which happens in the midst of calls that must not be left.
    std::exception_ptr failure_;
    std::vector<bool> is_dismissed_;
    bool has_lost_a_reader_ = false;
    std::optional<PeriodicThread> answerer_;
};

}  // namespace muster::mpi
