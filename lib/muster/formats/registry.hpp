#pragma once

// Which formats there are, and which one a file has. The rows are in array_formats.cpp and trace_formats.cpp.

#include <muster/base/io/input_list.hpp>
#include <muster/base/io/module.hpp>
#include <muster/base/io/output_file.hpp>

#include <span>
#include <string_view>
#include <vector>

namespace muster::formats {

enum class Half : std::uint8_t { array, trace };

/// What the rows of both halves have in common.
struct Format {
    /// As `--from` and `--to` spell it.
    std::string_view name;
    std::string_view title;
    Half half;
    /// Those that choose it for output, separated by spaces.
    std::string_view extensions;
    /// Judges by a file's first `head_size` bytes. Null if content cannot tell.
    bool (*recognise)(ByteView head);
    bool reads;
    bool writes;
    /// Null if the library itself has all its code.
    const Module* module = nullptr;
    /// Set if its output is `OutputFile::several`.
    FolderTest is_own_folder = nullptr;

    /// An atomic output of the kind that it needs.
    [[nodiscard]] OutputFile open_output(const std::string& path, Overwrite overwrite) const {
        return is_own_folder == nullptr ? OutputFile::atomic(path, overwrite)
                                        : OutputFile::several(path, overwrite, is_own_folder);
    }

    static constexpr std::size_t head_size = 4096;
};

/// The native format comes first.
[[nodiscard]] MUSTER_API std::span<const Format* const> formats_of(Half half);

/// The format of `file` by its content, whichever half it belongs to. Null if it is none that we know.
[[nodiscard]] MUSTER_API const Format* recognise(InputFile& file);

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
[[nodiscard]] MUSTER_API const Format& input_format(std::string_view from);

/// The format named by `to`, else by the extension of `path`. Standard output, devices and pipes default to native.
[[nodiscard]] MUSTER_API const Format& output_format(Half half, const std::string& path, std::string_view to);

}  // namespace muster::formats
