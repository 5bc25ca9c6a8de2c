#pragma once

#include <muster/array/live/step_builder.hpp>
#include <muster/array/live/step_reader.hpp>

namespace muster::array {

/// A job's writers, and the rule for when a step of theirs is ready. Files and MPI differ in how the frames come.
class MUSTER_INTERNAL StepSupply {
public:
    explicit StepSupply(const Context& context) : stores_(context) {}
    StepSupply(const StepSupply&) = delete;
    StepSupply& operator=(const StepSupply&) = delete;
    virtual ~StepSupply() = default;

    [[nodiscard]] virtual StepStatus wait(Timeout timeout) = 0;
    /// Of the step that is ready; after the end, of the constants alone.
    [[nodiscard]] Sources sources() const;
    virtual void release();
    [[nodiscard]] const std::string& holdup() const { return holdup_; }

    /// A step that some rank has passed over is ready all the same.
    bool accepts_gaps = false;

protected:
    struct Writer {
        StepBuilder steps;
        /// `ready` stands for none of the others.
        StepStatus state = StepStatus::ready;
        std::string remark;
    };

    /// By what has come so far. Sets the holdup.
    [[nodiscard]] StepStatus status();
    [[nodiscard]] std::optional<Step> next_step() const;

    StepStores stores_;
    std::deque<Writer> writers_;
    /// Some writers may not have turned up yet.
    bool may_grow_ = false;
    std::string holdup_;

private:
    [[nodiscard]] std::optional<std::int64_t> absent_rank() const;
};

[[nodiscard]] MUSTER_INTERNAL std::unique_ptr<StepSupply> follow_files(const Context& context,
                                                                       const std::vector<std::string>& paths,
                                                                       const std::string& output = {});

}  // namespace muster::array
