#pragma once

#include <cli/invocation.hpp>

#include <muster/array/dataset.hpp>
#include <muster/formats/registry.hpp>

namespace muster::cli {

/// `--tolerance` and `--keepbits`. Make it before `Invocation::parse`, and ask it after.
class RoundingOptions {
public:
    explicit RoundingOptions(Invocation& call);
    RoundingOptions(const RoundingOptions&) = delete;
    RoundingOptions& operator=(const RoundingOptions&) = delete;

    [[nodiscard]] bool is_given() const { return !own_.tolerances.empty() || !own_.keepbits.empty(); }
    [[nodiscard]] array::Request added_to(array::Request request, const formats::Format& output) const;

private:
    array::Request own_;
};

}  // namespace muster::cli
