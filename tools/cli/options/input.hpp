#pragma once

#include <cli/invocation.hpp>

#include <muster/base/io/input_list.hpp>

#include <optional>

namespace muster::cli {

/// The inputs, and the options of every command that reads. Make it before `Invocation::parse`, and ask it after.
class InputOptions {
public:
    explicit InputOptions(Invocation& call);
    InputOptions(const InputOptions&) = delete;
    InputOptions& operator=(const InputOptions&) = delete;

    /// `output` is where the command will write, which no input may be.
    [[nodiscard]] std::vector<Input> list(const std::string& output) const;
    [[nodiscard]] const std::vector<std::string>& arguments() const { return arguments_; }
    [[nodiscard]] const std::string& from() const { return from_; }
    [[nodiscard]] std::optional<std::uint64_t> expected_ranks() const { return expected_ranks_; }

private:
    const Context* context_;
    std::vector<std::string> arguments_;
    std::string from_;
    std::optional<std::uint64_t> expected_ranks_;
};

}  // namespace muster::cli
