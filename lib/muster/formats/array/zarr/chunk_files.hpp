#pragma once

// The files in an array's folder: what they are called, and which must be there. Each holds a shard, or one chunk.

#include <muster/base/account.hpp>
#include <muster/formats/array/zarr/metadata.hpp>

namespace muster::formats::zarr {

/// The cells of the file that holds `origin`. They may reach beyond the array.
[[nodiscard]] array::Box file_box(const StoredArray& array, const array::Coords& origin);
[[nodiscard]] std::string path_of(const StoredArray& array, const array::Box& file);

/// Enters whatever lies in the array's folder and is neither its metadata nor a file of its cells.
void account_for_files(const StoredArray& array, Account& account);
/// `path` is within the store.
void omit_stray(const std::string& path, Account& account);

/// The error for a file that muster wrote, and that is gone.
[[nodiscard]] Error lost_file(const std::string& path);

}  // namespace muster::formats::zarr
