#pragma once

#include <cli/options/input.hpp>

namespace muster::cli {

/// The inputs of a `diff`: `A B`, or `A... --with B...`. Make it before `Invocation::parse`, and ask it after.
class TwoSides {
public:
    explicit TwoSides(Invocation& call);

    /// `output` is where the command will write, which no input may be.
    [[nodiscard]] std::array<std::vector<Input>, 2> list(const InputOptions& inputs, const std::string& output) const;

private:
    const Context* context_;
    std::vector<std::string> others_;
};

}  // namespace muster::cli
