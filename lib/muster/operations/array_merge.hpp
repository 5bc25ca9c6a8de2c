#pragma once

#include <muster/array/copy/copy.hpp>
#include <muster/array/reduce/reduction.hpp>
#include <muster/formats/array_files.hpp>
#include <muster/operations/conversion.hpp>

namespace muster::operations {

struct ArrayMerge {
    /// As on the command line.
    std::vector<std::string> inputs;
    formats::ArrayInputOptions options;
    array::Request request;
    array::Layout layout;
    /// The output's history is to say what was selected.
    bool is_extract = false;
    /// The output gets what this makes of the selection.
    std::optional<array::Reduction> reduction;
};

[[nodiscard]] MUSTER_INTERNAL Accounts accounts_of(const array::Dataset& dataset);
/// The files that a manifest has added to the inputs.
[[nodiscard]] MUSTER_INTERNAL std::vector<Input> files_of_manifest(const array::Dataset& dataset,
                                                                   const formats::Placing& placing);

/// The root answers for all the inputs, and writes by itself unless a subclass knows better.
class MUSTER_INTERNAL ArrayConversion : public Conversion {
public:
    /// All three must outlive it.
    ArrayConversion(Team& team, const ArrayMerge& merge, const Output& output)
        : team_(&team), merge_(&merge), output_(&output) {}

    [[nodiscard]] std::span<const std::string> arguments() const override { return merge_->inputs; }
    [[nodiscard]] Accounts open(const Claim& claim) override;
    void write() override;
    void verify() override;

protected:
    /// The same on every process.
    [[nodiscard]] virtual std::vector<Input> list();
    /// All processes make the call.
    virtual void write_values(const array::Delivery& delivery);

private:
    Team* team_;
    const ArrayMerge* merge_;
    const Output* output_;
    std::optional<array::Dataset> dataset_;
    array::Selection selection_;
};

/// On this process alone.
MUSTER_INTERNAL void merge_arrays(const Context& context, const ArrayMerge& merge, const Output& output);

}  // namespace muster::operations
