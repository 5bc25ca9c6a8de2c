#pragma once

// How a finished temporary gets its name.

#include <muster/base/io/output_file.hpp>

#include <optional>
#include <vector>

namespace muster {

/// Throws if there is a file at `path` that may not be replaced, or a folder that `is_replaceable` does not accept.
FileStatus check_target(const std::string& path, Overwrite overwrite, FolderTest is_replaceable = nullptr);

class AtomicRename {
public:
    /// `name` is the target, for messages. With `is_replaceable`, the temporary is a new folder, in which the output
    /// has its own name.
    AtomicRename(std::string name, std::string target, Overwrite overwrite, FolderTest is_replaceable = nullptr);

    [[nodiscard]] std::string path() const;
    /// Syncs all that is in such a folder.
    void sync_entries() const;
    /// Gives each its name, durably, or puts back what was there. Signals wait meanwhile.
    static void commit_all(std::span<AtomicRename* const> renames);

private:
    /// What has been done to a name.
    struct Step {
        enum class Kind : std::uint8_t { created, moved, exchanged, replaced_for_good };
        Kind kind;
        std::string from;
        std::string to;
    };

    void rename_file();
    void rename_entries();
    void move(const std::string& from, const std::string& to);
    /// Returns what could not be undone, in words; empty if all was.
    [[nodiscard]] std::string undo();

    std::string name_;
    std::string target_;
    Overwrite overwrite_;
    FolderTest is_replaceable_;
    Temporary temporary_;
    /// A second name for the file that is replaced.
    std::optional<Temporary> earlier_;
    std::vector<Step> steps_;
};

}  // namespace muster
