#include <muster/array/live/step_reader.hpp>

#include <muster/array/join/join.hpp>
#include <muster/array/live/step_supply.hpp>
#include <muster/base/fail.hpp>

namespace muster::array {

struct StepReader::State {
    Context context;
    std::unique_ptr<StepSupply> supply;
    std::optional<Reader> arrays;
};

StepReader::StepReader(const std::vector<std::string>& paths, Context context)
    : StepReader(nullptr, std::move(context)) {
    state_->supply = follow_files(state_->context, paths);
}

StepReader::StepReader(std::unique_ptr<StepSupply> supply, Context context)
    : state_(std::make_unique<State>(State{.context = std::move(context), .supply = std::move(supply)})) {}

StepReader::StepReader(StepReader&&) noexcept = default;
StepReader& StepReader::operator=(StepReader&&) noexcept = default;
StepReader::~StepReader() = default;

StepStatus StepReader::wait(Timeout timeout) {
    release();
    const StepStatus status = state_->supply->wait(timeout);
    if (status == StepStatus::ready) {
        state_->arrays.emplace(
            join_sources(state_->context, [&](const Context&) { return state_->supply->sources(); }));
    }
    return status;
}

std::string StepReader::holdup() const { return state_->supply->holdup(); }

Step StepReader::step() const { return arrays().steps().front(); }

const Reader& StepReader::arrays() const {
    if (!state_->arrays) {
        fail(Fault::usage, "no step is ready");
    }
    return *state_->arrays;
}

void StepReader::release() {
    if (state_->arrays) {
        state_->arrays.reset();
        state_->supply->release();
    }
}

}  // namespace muster::array
