#pragma once

// The files that make up inputs, as they were at one moment.

#include <muster/base/bytes.hpp>
#include <muster/base/input_list.hpp>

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

/// The parts of the input whose name is `path`, each folder after its files. What a user has put into such a folder is
/// none, and no link in it is followed.
[[nodiscard]] std::vector<FileState> states_of_parts(const std::string& path);

[[nodiscard]] std::vector<std::string> paths_of_files(std::span<const FileState> states);

class MUSTER_API InputState {
public:
    /// Call it before they are read. Pipes, and inputs that it has already, are passed over.
    void add(std::span<const Input> inputs);

    /// Names a part that has changed, come or gone since then. Empty if there is none.
    [[nodiscard]] std::string change() const;
    /// Throws if there is one.
    void require_unchanged() const;
    /// As `find_writer`.
    [[nodiscard]] std::string writer() const;
    [[nodiscard]] std::vector<FileState> files() const;

private:
    struct Parts {
        std::string input;
        std::vector<FileState> files;
    };

    std::vector<Parts> inputs_;
};

}  // namespace muster::operations
