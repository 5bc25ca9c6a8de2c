#pragma once

#include <cli/invocation.hpp>

#include <muster/formats/array/format.hpp>

namespace muster::cli {

/// Where viewers put cells that have no coordinates. Make it before `Invocation::parse`, and ask it after.
class GeometryOptions {
public:
    explicit GeometryOptions(Invocation& call);
    GeometryOptions(const GeometryOptions&) = delete;
    GeometryOptions& operator=(const GeometryOptions&) = delete;

    /// Throws if they are given, and `output` has no use for them.
    [[nodiscard]] array::Layout added_to(array::Layout layout, const formats::Format& output) const;

private:
    std::string spacing_;
    std::string origin_;
};

}  // namespace muster::cli
