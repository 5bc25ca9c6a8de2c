#pragma once

// Inputs that are several files: a BP or Zarr folder, a .meta file and its .data, an OTF2 archive. One file, which
// can be recognised by its content, stands for each.

#include <muster/base/io/input_list.hpp>

namespace muster::formats {

/// `list_inputs`, in which any part of a bundle stands for the whole.
[[nodiscard]] MUSTER_API std::vector<Input> find_inputs(const Context& context, std::span<const std::string> arguments,
                                                        const std::string& output = {});

/// The same for one name, which may stand for no file, or for a folder without any.
[[nodiscard]] MUSTER_API std::vector<Input> inputs_named(const Context& context, const std::string& name,
                                                         const std::string& output);

/// Throws if writing `output` would replace a part of one of `inputs`.
MUSTER_API void refuse_harm(std::span<const Input> inputs, const std::string& output);

/// The files and folders that make up the input whose name is `path`.
[[nodiscard]] MUSTER_API std::vector<std::string> parts_of(const std::string& path);

/// Whether a file of this name, in a folder that is such a part, is the format's own and not its user's.
[[nodiscard]] bool is_part_name(std::string_view name);

}  // namespace muster::formats
