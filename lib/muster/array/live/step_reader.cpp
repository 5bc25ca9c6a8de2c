#include <muster/array/live/step_reader.hpp>

#include <muster/array/live/step_supply.hpp>
#include <muster/base/fail.hpp>

namespace muster::array {

StepReader::StepReader(const std::vector<std::string>& paths, Context context)
    : supply_(follow_files(context, paths)), context_(std::move(context)) {}
StepReader::StepReader(std::unique_ptr<StepSupply> supply, Context context)
    : supply_(std::move(supply)), context_(std::move(context)) {}
StepReader::StepReader(StepReader&&) noexcept = default;
StepReader& StepReader::operator=(StepReader&&) noexcept = default;
StepReader::~StepReader() = default;

StepStatus StepReader::wait(Timeout timeout) {
    release();
    const StepStatus status = supply_->wait(timeout);
    if (status == StepStatus::ready) {
        arrays_ = std::make_unique<const Reader>(supply_->sources(), context_);
    }
    return status;
}

std::string StepReader::holdup() const { return supply_->holdup(); }

Step StepReader::step() const { return arrays().steps().front(); }

const Reader& StepReader::arrays() const {
    if (!arrays_) {
        fail(Fault::usage, "no step is ready");
    }
    return *arrays_;
}

void StepReader::release() {
    if (std::exchange(arrays_, {})) {
        supply_->release();
    }
}

}  // namespace muster::array
