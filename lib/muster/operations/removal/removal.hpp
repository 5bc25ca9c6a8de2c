#pragma once

// Deleting inputs so that a run which is stopped meanwhile can be finished by the next. While it deletes, a hidden
// file beside the output lists what is to go.

#include <muster/base/io/output_file.hpp>
#include <muster/operations/removal/input_state.hpp>

#include <optional>

namespace muster::operations {

/// With absolute paths. The lists of several processes can be laid end to end.
[[nodiscard]] Bytes encode_list(std::span<const PartStates> inputs);
[[nodiscard]] std::vector<PartStates> decode_list(ByteView list);

/// Deletes the inputs whose parts are still what they were, or gone. A folder stays if it holds anything else. Returns
/// how many inputs have changed, and stay.
std::size_t remove_unchanged(std::span<const PartStates> inputs);

/// States durably that `output`, which is closed and has yet to be committed, holds all that the inputs of `list` do.
/// The statement goes with the result, unless that is told to keep it.
[[nodiscard]] std::unique_ptr<Temporary> begin_removal(const OutputFile& output, ByteView list);
/// The list of a removal that has not ended, if this user began it and the output is still what it was then.
[[nodiscard]] std::optional<Bytes> unfinished_removal(const std::string& output);
void end_removal(const std::string& output);

}  // namespace muster::operations
