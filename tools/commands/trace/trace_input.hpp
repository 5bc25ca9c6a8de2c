#pragma once

#include <cli/input_options.hpp>

#include <muster/formats/trace_formats.hpp>

namespace muster::cli {

/// The inputs of a trace command. Make it before `Invocation::parse`, and open it after.
class TraceInput {
public:
    explicit TraceInput(Invocation& call) : context_(&call.context()), inputs_(call) {}

    enum class Passes : bool { any, one };
    /// `output` is where the command will write, which no input may be.
    [[nodiscard]] trace::Trace open(const std::string& output, Passes passes) const {
        return formats::open_trace(
            *context_, inputs_.list(output),
            {.from = inputs_.from(), .expected_ranks = inputs_.expected_ranks(), .one_pass = passes == Passes::one});
    }

private:
    const Context* context_;
    InputOptions inputs_;
};

}  // namespace muster::cli
