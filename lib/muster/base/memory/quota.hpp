#pragma once

#include <muster/base/memory/ledger.hpp>

namespace muster {

/// The limit of a table that cannot spill: one entry for so many bytes of the budget, which counts as 128 MiB at least.
/// Entries take about half of those bytes, or less.
class MUSTER_INTERNAL Quota {
public:
    /// `what` is a literal, in the plural.
    Quota(const Context& context, std::string_view what, std::uint64_t bytes_each);

    [[nodiscard]] bool allows(std::uint64_t count) const { return count <= most_; }
    /// Throws if so many are too many.
    void require(std::uint64_t count);

private:
    Claim claim_;
    std::string_view what_;
    std::uint64_t bytes_each_;
    std::uint64_t most_;
};

}  // namespace muster
