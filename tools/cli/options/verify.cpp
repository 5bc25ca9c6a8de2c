#include <cli/options/verify.hpp>

namespace muster::cli {

VerifyOptions::VerifyOptions(Invocation& call) {
    call.flag("--verify", verifies_, "Read the output back, and compare it with the inputs");
    call.flag("--remove-inputs", removes_, "Verify, then delete the inputs if the output has all that they hold");
}

operations::Output VerifyOptions::applied_to(const DataOutput& output, formats::Half half) const {
    const formats::Format& format = output.format(half);
    return {.format = &format,
            .path = output.path(),
            .open = [&] { return output.open(format); },
            .verifies = verifies_,
            .removes_inputs = removes_};
}

}  // namespace muster::cli
