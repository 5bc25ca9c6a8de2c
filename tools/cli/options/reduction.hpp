#pragma once

#include <cli/options/array_input.hpp>

#include <muster/array/reduce/reduction.hpp>

namespace muster::cli {

/// What `array reduce` is to do, and its tables. Make it before `Invocation::parse`, and ask it after.
class ReductionOptions {
public:
    explicit ReductionOptions(Invocation& call);
    ReductionOptions(const ReductionOptions&) = delete;
    ReductionOptions& operator=(const ReductionOptions&) = delete;

    /// Whether the output is a table: by --to, by its name, or because it is a terminal. Throws if it is one and
    /// `verifies_or_rounds`, or if it is none and has a table's options.
    [[nodiscard]] bool prints(const OutputOptions& output, bool verifies_or_rounds) const;
    void print(const ArrayInput& input, const OutputOptions& output) const;
    /// For an output that is no table.
    [[nodiscard]] array::Reduction reduction_for(const formats::Format& output) const;

private:
    void add_axes(array::Method method, const std::string& text);

    Context* context_;
    array::Reduction reduction_;
    bool with_coordinates_ = false;
    bool no_header_ = false;
    std::vector<std::string> columns_;
};

}  // namespace muster::cli
