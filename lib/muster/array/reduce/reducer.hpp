#pragma once

#include <muster/array/reduce/outcome.hpp>

#include <atomic>

namespace muster::array {

/// Computes any box of a reduced variable, on the threads that are idle and within the budget. Safe on several threads.
///
/// The axes are folded one after the other: the slowest first and the steps last, and each from its first index to its
/// last. That alone decides the bits. So the pieces that are read can follow the inputs' tiles and the room there is.
class Reducer {
public:
    /// `dataset` must outlive it, and so must the outcomes that it is given.
    explicit Reducer(const Dataset& dataset)
        : dataset_(&dataset), cache_(dataset.context()), weights_(dataset), plans_claim_(dataset.context()) {}

    /// `into` lies in the output's array, which begins at 0.
    void read(const Outcome& outcome, Step step, const View& into);

private:
    class Job;
    /// The output's step, the outcome, and the input's step. So earlier fields of the output come first.
    using PlanKey = std::tuple<Step, const Outcome*, Step>;

    /// `is_needed_again` if other boxes of the output's field will ask for it.
    [[nodiscard]] std::shared_ptr<const Assembly> plan(const PlanKey& key, bool is_needed_again);

    const Dataset* dataset_;
    TileCache cache_;
    WeightReader weights_;
    /// The pieces of work that are running or waiting for a thread.
    std::atomic<std::int64_t> open_tasks_ = 0;
    std::mutex plans_mutex_;
    Claim plans_claim_;
    std::map<PlanKey, std::shared_ptr<const Assembly>> plans_;
};

}  // namespace muster::array
