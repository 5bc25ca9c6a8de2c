#pragma once

// Which formats there are, and which one a file has. rows.cpp lists them.

#include <muster/base/io/input_list.hpp>
#include <muster/formats/row/format.hpp>

#include <span>
#include <string_view>
#include <vector>

namespace muster::formats {

/// The native format comes first.
[[nodiscard]] MUSTER_INTERNAL std::span<const Format* const> formats_of(Half half);
[[nodiscard]] inline bool is_native(const Format& format) { return &format == formats_of(format.half).front(); }

/// The format of `file` by its content, whichever half it belongs to. Null if it is none that we know.
[[nodiscard]] MUSTER_INTERNAL const Format* recognise(InputFile& file);

struct FormatGroup {
    const Format* format;
    std::vector<InputPointer> files;
    /// Each file's place among all the inputs that are used.
    std::vector<std::size_t> positions;
};

/// Sorts inputs by format, keeping their order. `from`, if given, names the format of them all; `fallback` that of
/// files which are not recognised. Other such files are an error if they were named, and a note if they were found.
[[nodiscard]] std::vector<FormatGroup> group_by_format(const Context& context, Half half, std::span<const Input> inputs,
                                                       std::string_view from, std::string_view fallback = {});

/// Throws if there is no group.
void require_any(const std::vector<FormatGroup>& groups, Half half);

/// The format of either half that `--from` names.
[[nodiscard]] MUSTER_INTERNAL const Format& input_format(std::string_view from);

/// The format named by `to`, else by the extension of `path`. Standard output, devices and pipes default to native.
[[nodiscard]] MUSTER_INTERNAL const Format& output_format(Half half, const std::string& path, std::string_view to);

}  // namespace muster::formats
