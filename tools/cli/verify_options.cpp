#include <cli/verify_options.hpp>

#include <muster/operations/verification.hpp>

namespace muster::cli {

VerifyOptions::VerifyOptions(Invocation& call) : call_(&call) {
    call.flag("--verify", verifies_, "Read the output back, and compare it with the inputs");
    call.flag("--remove-inputs", removes_, "Verify, then delete the inputs, unless anything was left out");
    call.context().on_omission = [this] { has_omissions_ = true; };
}

bool VerifyOptions::is_wanted(const formats::Format& format, const OutputOptions& output) const {
    if (verifies_ || removes_) {
        operations::require_readable(format, output.path());
    }
    return verifies_ || removes_;
}

bool VerifyOptions::may_remove_inputs() const {
    if (removes_ && (has_omissions_ || call_->lost_input())) {
        call_->context().loss("the inputs are kept, since something was missing or left out; the output is verified");
        return false;
    }
    return removes_;
}

}  // namespace muster::cli
