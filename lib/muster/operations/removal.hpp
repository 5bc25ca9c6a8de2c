#pragma once

// Deleting inputs so that a run which is stopped meanwhile can be finished by the next. While it deletes, a hidden
// file beside the output lists what is to go.

#include <muster/operations/input_state.hpp>

#include <optional>

namespace muster::operations {

/// With absolute paths. The lists of several processes can be laid end to end.
[[nodiscard]] Bytes encode_files(std::span<const FileState> files);
[[nodiscard]] std::vector<FileState> decode_files(ByteView list);

/// Deletes those that are still what they were. A folder stays if it holds anything else. Returns how many of the files
/// have changed, and stay.
std::size_t remove_files(std::span<const FileState> files);

/// States durably that `output`, as it is now, holds all that the files of `list` do.
void begin_removal(const std::string& output, ByteView list);
/// The list of a removal that has not ended, if this user began it and the output is still what it was then.
[[nodiscard]] std::optional<Bytes> unfinished_removal(const std::string& output);
void end_removal(const std::string& output);

}  // namespace muster::operations
