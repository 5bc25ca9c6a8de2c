#pragma once

// The walk through a store's groups and arrays.

#include <muster/base/account.hpp>
#include <muster/formats/array/zarr/array_metadata.hpp>

#include <set>

namespace muster::formats::zarr {

struct StoreMetadata {
    std::vector<StoredArray> arrays;
    /// Those of inner groups are named "GROUP/NAME".
    std::vector<array::Attribute> attributes;
    /// The paths of the inner groups.
    std::set<std::string> groups;
    /// For each node that is left out because it is `Unsupported`.
    std::vector<Error> unread;
    /// Of the store's other files and keys. Not closed.
    Account account;
};

/// Reads the node in `folder` and all below it. Salvaging leaves out those below it that are damaged.
[[nodiscard]] StoreMetadata read_metadata(const Context& context, const std::string& folder);

}  // namespace muster::formats::zarr
