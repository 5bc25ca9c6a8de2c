#pragma once

#include <cli/invocation.hpp>

#include <muster/array/copy/copy.hpp>

namespace muster::cli {

/// How an array's output is cut into chunks. Make it before `Invocation::parse`, and ask it after.
class LayoutOptions {
public:
    explicit LayoutOptions(Invocation& call);
    LayoutOptions(const LayoutOptions&) = delete;
    LayoutOptions& operator=(const LayoutOptions&) = delete;

    [[nodiscard]] array::Layout layout() const { return layout_.value_or(array::Layout()); }

private:
    std::optional<array::Layout> layout_;
};

}  // namespace muster::cli
