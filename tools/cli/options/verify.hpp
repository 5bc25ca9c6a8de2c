#pragma once

#include <cli/options/output.hpp>

#include <muster/operations/output.hpp>

namespace muster::cli {

/// `--verify` and `--remove-inputs`. Make it before `Invocation::parse`, and ask it after.
class VerifyOptions {
public:
    explicit VerifyOptions(Invocation& call);
    VerifyOptions(const VerifyOptions&) = delete;
    VerifyOptions& operator=(const VerifyOptions&) = delete;

    [[nodiscard]] bool is_wanted() const { return verifies_ || removes_; }
    [[nodiscard]] bool removes_inputs() const { return removes_; }
    /// `output` must outlive the result.
    [[nodiscard]] operations::Output applied_to(const DataOutput& output, formats::Half half) const;

private:
    bool verifies_ = false;
    bool removes_ = false;
};

}  // namespace muster::cli
