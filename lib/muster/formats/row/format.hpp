#pragma once

// What the rows of the registry have in common. Each format's folder defines its row.

#include <muster/base/io/module.hpp>
#include <muster/base/io/output_file.hpp>

#include <span>
#include <string_view>

namespace muster::formats {

enum class Half : std::uint8_t { array, trace };

/// How the files of one input are named, where there are several. Its main file, which can be recognised by its
/// content, stands for all.
struct MultiFile {
    /// How the names of a main file and of a part beside it end.
    struct Sibling {
        std::string_view main;
        std::string_view part;
        bool is_folder = false;
        /// Other programs name files so too, and only `main_file_of` can tell whether one is such a part.
        bool goes_by_content = false;
    };

    /// The names of main files that make their whole folder one input.
    std::span<const std::string_view> folder_markers;
    std::span<const Sibling> siblings;
    /// For a file or folder that those do not explain. Returns "" if it is none of the format's.
    std::string (*main_file_of)(std::string_view path, bool is_folder) = nullptr;
    /// Whether a file of this name, in a folder of such an input, is the format's own and not its user's.
    bool (*is_part_name)(std::string_view name) = nullptr;
};

/// "data.3" gives "data", and "3" gives "".
constexpr std::string_view without_end_number(std::string_view name) {
    return name.substr(0, name.find_last_not_of("0123456789.") + 1);
}

/// What a format is called, and how its files are known.
struct Naming {
    /// As `--from` and `--to` spell it.
    std::string_view name;
    std::string_view title;
    /// Those that choose it for output, separated by spaces.
    std::string_view extensions;
    /// Judges by a file's first `head_size` bytes. Null if content cannot tell.
    bool (*recognise)(ByteView head) = nullptr;
    /// Null if the library itself has all its code.
    const Module* module = nullptr;
    MultiFile multi_file;
    /// Set if its output is `OutputFile::several`.
    FolderTest is_own_folder = nullptr;
};

/// The base of `ArrayFormat` and `TraceFormat`.
struct Format : Naming {
    Half half;
    bool reads;
    bool writes;

    /// An atomic output of the kind that it needs.
    [[nodiscard]] OutputFile open_output(const std::string& path, Overwrite overwrite) const {
        return is_own_folder == nullptr ? OutputFile::atomic(path, overwrite)
                                        : OutputFile::several(path, overwrite, is_own_folder);
    }

    static constexpr std::size_t head_size = 4096;
};

}  // namespace muster::formats
