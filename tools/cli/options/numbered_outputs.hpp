#pragma once

#include <cli/options/output.hpp>

#include <deque>

namespace muster::cli {

/// Outputs whose names differ in a number, and which all appear at the end. Make it after `Invocation::parse`.
class NumberedOutputs {
public:
    /// The output's name has "%" and `letter` for the number, with a width between them for leading zeros.
    NumberedOutputs(const DataOutput& output, char letter, formats::Half half);

    [[nodiscard]] const formats::Format& format() const { return *format_; }
    [[nodiscard]] std::string path_of(std::int64_t number) const;
    /// Throws if it is one of `inputs`.
    [[nodiscard]] OutputFile& open(std::int64_t number, std::span<const Input> inputs);
    void discard_last() { files_.pop_back(); }
    [[nodiscard]] bool empty() const { return files_.empty(); }
    /// Notes a file that an earlier, longer series has left after the last.
    void commit(const Context& context);

private:
    std::int64_t last_number_ = -1;
    const DataOutput* output_;
    const formats::Format* format_;
    std::string before_;
    std::size_t width_ = 0;
    std::string after_;
    std::deque<OutputFile> files_;
};

}  // namespace muster::cli
