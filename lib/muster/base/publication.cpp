#include <muster/base/publication.hpp>

#include <muster/base/fail.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <ranges>
#include <vector>

namespace muster {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_existing(const std::string& path) {
    throw Error(Fault::usage, path + ": already exists", "--force replaces it");
}

// The output is whole under its name by now, so a folder that cannot be opened or synced is no reason to fail.
void sync_folder_of(const fs::path& target) {
    if (const int number = ::open(target.has_parent_path() ? target.parent_path().c_str() : ".", O_RDONLY | O_CLOEXEC);
        number >= 0) {
        ::fsync(number);
        ::close(number);
    }
}

// All or none.
void rename_all(const std::vector<std::pair<fs::path, fs::path>>& moves, const std::string& name) {
    for (std::size_t done = 0; done < moves.size(); ++done) {
        if (std::rename(moves[done].first.c_str(), moves[done].second.c_str()) != 0) {
            const int code = errno;
            while (done-- > 0) {
                static_cast<void>(std::rename(moves[done].second.c_str(), moves[done].first.c_str()));
            }
            throw_system_error(name, "create", code);
        }
    }
}

}  // namespace

FileStatus check_target(const std::string& path, Overwrite overwrite, FolderTest is_replaceable) {
    if (path.empty()) {
        fail(Fault::usage, "the output's name is empty");
    }
    const FileStatus status = status_of(path);
    const bool is_folder = status.type == FileStatus::Type::directory;
    if (is_replaceable == nullptr && (is_folder || path.back() == '/')) {
        throw_system_error(path, "create", EISDIR);
    }
    if (is_replaceable != nullptr && is_folder && !is_replaceable(path)) {
        fail(Fault::usage, "{}: is a folder with other things in it, which even --force does not replace", path);
    }
    if ((is_folder || status.type == FileStatus::Type::regular) && overwrite == Overwrite::no) {
        refuse_existing(path);
    }
    return status;
}

Publication::Publication(std::string target, Overwrite overwrite, FolderTest is_replaceable)
    : target_(std::move(target)),
      overwrite_(overwrite),
      is_replaceable_(is_replaceable),
      temporary_(Temporary::name_beside(target_)) {
    if (is_replaceable != nullptr && ::mkdir(temporary_.path().c_str(), S_IRWXU) != 0) {
        throw_system_error(target_, "create", errno);
    }
}

std::string Publication::path() const {
    return is_replaceable_ == nullptr ? temporary_.path() : (temporary_.path() / fs::path(target_).filename()).string();
}

void Publication::sync_entries() const {
    // Syncing the file system waits for other programs' data too, but beats a commit of its journal for each file.
    constexpr std::size_t most_single_syncs = 256;
    std::vector<fs::path> entries{temporary_.path()};
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(temporary_.path())) {
        entries.push_back(entry);
    }
    if (entries.size() > most_single_syncs) {
        const int number = ::open(temporary_.path().c_str(), O_RDONLY | O_CLOEXEC);
        const Descriptor folder(number, target_);
        if (number < 0 || ::syncfs(number) != 0) {
            throw_system_error(target_, "sync", errno);
        }
        return;
    }
    for (const fs::path& entry : entries) {
        if (fs::is_directory(entry)) {
            sync_folder_of(entry / "");
        } else {
            Descriptor::open(entry, O_RDONLY, target_).sync();
        }
    }
}

void Publication::publish(const std::string& name) const {
    is_replaceable_ == nullptr ? publish_file(name) : publish_entries(name);
    sync_folder_of(target_);
}

void Publication::publish_file(const std::string& name) const {
    if (overwrite_ == Overwrite::no) {
        // Unlike a rename, this fails if another process has taken the name since we looked.
        if (::link(path().c_str(), target_.c_str()) == 0) {
            return;
        }
        if (errno == EEXIST && status_of(target_).type != FileStatus::Type::missing) {
            refuse_existing(name);
        }
    }
    rename_all({{path(), target_}}, name);
}

// What is replaced goes first, and the target's own name is the first to go and the last to come. So at no moment does
// that name stand for a mixture.
void Publication::publish_entries(const std::string& name) const {
    std::vector<fs::path> entries{path()};
    std::ranges::copy_if(fs::directory_iterator(temporary_.path()), std::back_inserter(entries),
                         [&](const fs::directory_entry& entry) { return entry.path() != path(); });
    const auto target_of = [&](const fs::path& entry) { return fs::path(target_).replace_filename(entry.filename()); };
    std::vector<std::pair<fs::path, fs::path>> moves;
    for (const fs::path& entry : entries) {
        if (check_target(target_of(entry), overwrite_, is_replaceable_).type != FileStatus::Type::missing) {
            moves.emplace_back(target_of(entry), Temporary::name_beside(entry));
        }
    }
    for (const fs::path& entry : std::views::reverse(entries)) {
        moves.emplace_back(entry, target_of(entry));
    }
    rename_all(moves, name);
}

}  // namespace muster
