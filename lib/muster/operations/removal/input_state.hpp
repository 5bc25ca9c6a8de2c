#pragma once

// The files that make up inputs, as they were at one moment.

#include <muster/base/bytes.hpp>
#include <muster/base/io/input_list.hpp>

namespace muster::operations {

/// Enough to tell whether a file is still what it was, also from another machine.
struct FileState {
    std::string path;
    bool is_folder = false;
    /// All 0 for a folder, which changes whenever a file in it goes.
    std::uint64_t inode = 0;
    std::uint64_t size = 0;
    std::int64_t modified = 0;

    [[nodiscard]] static FileState of(const std::string& path, const FileStatus& status);
    [[nodiscard]] bool still_holds() const { return of(path, status_of(path)) == *this; }
    bool operator==(const FileState&) const = default;
};

/// Of one input, each folder after its files.
using PartStates = std::vector<FileState>;

/// Of the input whose name is `path`. What a user has put into one of its folders is no part, and no link there is
/// followed.
[[nodiscard]] PartStates states_of_parts(const std::string& path);

/// Without the folders.
[[nodiscard]] std::vector<std::string> paths_of_files(std::span<const PartStates> inputs);

class MUSTER_INTERNAL InputState {
public:
    /// Call it before they are read. Pipes, and inputs that it has already, are passed over.
    void add(std::span<const Input> inputs);

    /// Names a part that has changed, come or gone since then. Empty if there is none.
    [[nodiscard]] std::string change() const;
    /// Throws if there is one.
    void require_unchanged() const;
    /// As `find_writer`.
    [[nodiscard]] std::string writer() const;
    [[nodiscard]] std::span<const PartStates> parts() const { return parts_; }

private:
    std::vector<std::string> names_;
    std::vector<PartStates> parts_;
};

}  // namespace muster::operations
