#pragma once

#include <cli/output_options.hpp>

namespace muster::cli {

/// `--verify` and `--remove-inputs`. Make it before `Invocation::parse`, and ask it after.
class VerifyOptions {
public:
    explicit VerifyOptions(Invocation& call);
    VerifyOptions(const VerifyOptions&) = delete;
    VerifyOptions& operator=(const VerifyOptions&) = delete;

    /// Whether the output is to be read back. Throws if it is, and cannot be.
    [[nodiscard]] bool is_wanted(const formats::Format& format, const OutputOptions& output) const;
    /// Once the output has its name. If the inputs have to stay against the user's wish, it says so, and the exit
    /// status shows it.
    [[nodiscard]] bool may_remove_inputs() const;

private:
    Invocation* call_;
    bool verifies_ = false;
    bool removes_ = false;
    bool has_omissions_ = false;
};

}  // namespace muster::cli
