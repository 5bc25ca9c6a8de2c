#pragma once

#include <muster/array/reader.hpp>

namespace muster::array {

enum class StepStatus : std::uint8_t {
    /// Every writer has finished the step.
    ready,
    not_yet,
    /// Every writer has closed, and all steps have been read.
    ended,
    /// A writer has gone without closing. The steps before have all been read.
    writer_lost,
};

class StepSupply;

/// Reads a job's arrays step by step while it runs. From one thread at a time, but see `Reader` for `arrays`.
class MUSTER_API StepReader {
public:
    /// Growing .mar files, folders of them, or FIFOs. They need not exist yet.
    explicit StepReader(const std::vector<std::string>& paths, Context context = {.threads = 1});
    /// For muster's own use.
    StepReader(std::unique_ptr<StepSupply> supply, Context context);
    StepReader(StepReader&&) noexcept;
    StepReader& operator=(StepReader&&) noexcept;
    ~StepReader();

    /// Releases the present step, and waits for the next: so long, or by default while a writer is known to live.
    /// Throws on damage.
    [[nodiscard]] StepStatus wait(Timeout timeout = {});
    /// After `not_yet` or `writer_lost`: which writer it is, and what is known of it.
    [[nodiscard]] std::string holdup() const;

    /// While a step is ready.
    [[nodiscard]] Step step() const;
    /// The step and the constants: the variables that any writer has defined, and any box of them.
    [[nodiscard]] const Reader& arrays() const;
    /// Lets go of the step, so that its writers have room for another.
    void release();

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace muster::array
