#pragma once

// How a finished temporary gets its name.

#include <muster/base/output_file.hpp>

namespace muster {

/// Throws if there is a file at `path` that may not be replaced, or a folder that `is_replaceable` does not accept.
FileStatus check_target(const std::string& path, Overwrite overwrite, FolderTest is_replaceable = nullptr);

class Publication {
public:
    /// With `is_replaceable`, the temporary is a new folder, in which the output has its own name.
    Publication(std::string target, Overwrite overwrite, FolderTest is_replaceable = nullptr);

    [[nodiscard]] std::string path() const;
    /// Syncs all that is in such a folder.
    void sync_entries() const;
    /// `name` is the target, for messages.
    void publish(const std::string& name) const;

private:
    void publish_file(const std::string& name) const;
    void publish_entries(const std::string& name) const;

    std::string target_;
    Overwrite overwrite_;
    FolderTest is_replaceable_;
    Temporary temporary_;
};

}  // namespace muster
