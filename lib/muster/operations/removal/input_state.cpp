#include <muster/operations/removal/input_state.hpp>

#include <muster/base/io/file_writers.hpp>
#include <muster/formats/multi_file.hpp>

#include <filesystem>
#include <set>

namespace muster::operations {
namespace {

namespace fs = std::filesystem;

bool is_named_file(const InputFile& file) {
    const std::string& name = file.name();
    return name != "standard input" && !name.starts_with("/dev/fd/") && !name.starts_with("/proc/") &&
           name != "/dev/stdin" && status_of(name).type != FileStatus::Type::other;
}

bool is_zarr_node(const fs::path& folder) {
    return std::ranges::any_of(std::array{"zarr.json", ".zgroup", ".zarray", ".zmetadata"},
                               [&](const char* name) { return fs::exists(fs::symlink_status(folder / name)); });
}

// Only a Zarr store has folders of its own, and a hidden one in it is not, unless it is a node.
void add_folder(const fs::path& folder, bool is_in_store, std::vector<FileState>& states) {
    is_in_store = is_in_store || is_zarr_node(folder);
    std::vector<fs::directory_entry> entries(fs::directory_iterator(folder), {});
    std::ranges::sort(entries);
    for (const fs::directory_entry& entry : entries) {
        const std::string name = entry.path().filename();
        if (entry.is_symlink() || !entry.is_directory()) {
            if (formats::is_part_name(name)) {
                states.push_back(FileState::of(entry.path(), status_of(entry.path())));
            }
        } else if (is_in_store && (!name.starts_with('.') || is_zarr_node(entry))) {
            add_folder(entry, true, states);
        }
    }
    states.push_back({.path = folder, .is_folder = true});
}

std::string has_changed(const std::string& path) { return path + ": has changed while it was read"; }

[[noreturn]] void throw_change(const std::string& change) {
    throw Error(Fault::conflict, change, "its writer may still be running");
}

}  // namespace

FileState FileState::of(const std::string& path, const FileStatus& status) {
    if (status.type == FileStatus::Type::directory) {
        return {.path = path, .is_folder = true};
    }
    return {.path = path, .inode = status.identity.inode, .size = status.size, .modified = status.modified};
}

PartStates states_of_parts(const std::string& path) {
    std::vector<FileState> states;
    for (const std::string& part : formats::parts_of(path)) {
        const FileStatus status = status_of(part);
        if (status.type == FileStatus::Type::directory && !fs::is_symlink(part)) {
            add_folder(part, false, states);
        } else {
            states.push_back(FileState::of(part, status));
        }
    }
    return states;
}

std::vector<std::string> paths_of_files(std::span<const PartStates> inputs) {
    std::vector<std::string> paths;
    for (const PartStates& parts : inputs) {
        for (const FileState& part : parts) {
            if (!part.is_folder) {
                paths.push_back(part.path);
            }
        }
    }
    return paths;
}

void InputState::add(std::span<const Input> inputs) {
    std::set<std::string> known(names_.begin(), names_.end());
    for (const Input& input : inputs) {
        const std::string& name = input.file->name();
        if (!is_named_file(*input.file) || !known.insert(name).second) {
            continue;
        }
        names_.push_back(name);
        parts_.push_back(states_of_parts(name));
        // Readers go by the size that the file had when it was listed.
        if (!FileState::of(name, input.file->status()).still_holds()) {
            throw_change(has_changed(name));
        }
    }
}

std::string InputState::change() const {
    for (std::size_t input = 0; input < names_.size(); ++input) {
        const PartStates& parts = parts_[input];
        if (const PartStates now = states_of_parts(names_[input]); now != parts) {
            const auto before = std::ranges::mismatch(parts, now).in1;
            return has_changed(before != parts.end() && !before->still_holds() ? before->path : names_[input]);
        }
    }
    return {};
}

void InputState::require_unchanged() const {
    if (const std::string found = change(); !found.empty()) {
        throw_change(found);
    }
}

std::string InputState::writer() const { return find_writer(paths_of_files(parts_)); }

}  // namespace muster::operations
