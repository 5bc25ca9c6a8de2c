#pragma once

// Inputs that are several files, such as a Zarr store or an OTF2 archive, by the rules in the formats' rows.

#include <muster/base/io/input_list.hpp>

namespace muster::formats {

/// `list_inputs` for one name, which may stand for no file, or for a folder without any.
[[nodiscard]] MUSTER_INTERNAL std::vector<Input> inputs_named(const Context& context, const std::string& name,
                                                              const std::string& output);

/// Throws if writing `output` would replace a part of one of `inputs`.
MUSTER_INTERNAL void refuse_harm(std::span<const Input> inputs, const std::string& output);

/// The files and folders that make up the input whose name is `path`.
[[nodiscard]] MUSTER_INTERNAL std::vector<std::string> parts_of(const std::string& path);

/// Whether a file of this name, in a folder that is such a part, is the format's own and not its user's.
[[nodiscard]] bool is_part_name(std::string_view name);

}  // namespace muster::formats
