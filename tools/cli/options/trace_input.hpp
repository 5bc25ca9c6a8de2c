#pragma once

#include <cli/options/input.hpp>

#include <muster/formats/trace_files.hpp>

namespace muster::cli {

/// For the commands that merge.
void add_partial_option(Invocation& call, bool& is_partial);

/// The inputs of a trace command. Make it before `Invocation::parse`, and open it after.
class TraceInput {
public:
    explicit TraceInput(Invocation& call);

    enum class Passes : bool { any, one };

    /// `output` is where the command will write, which no input may be.
    [[nodiscard]] std::vector<Input> list(const std::string& output) const { return inputs_.list(output); }
    [[nodiscard]] trace::Trace open(std::span<const Input> inputs, Passes passes) const;
    [[nodiscard]] trace::Trace open(const std::string& output, Passes passes) const {
        return open(list(output), passes);
    }

    [[nodiscard]] formats::TraceOpenOptions open_options(Passes passes = Passes::any) const;
    [[nodiscard]] const InputOptions& options() const { return inputs_; }
    [[nodiscard]] bool assigns_ranks() const { return !own_.assigned_ranks.empty(); }

private:
    const Context* context_;
    InputOptions inputs_;
    /// Those that only traces have.
    formats::TraceOpenOptions own_;
};

}  // namespace muster::cli
