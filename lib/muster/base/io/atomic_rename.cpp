#include <muster/base/io/atomic_rename.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/io/file_writers.hpp>
#include <muster/base/io/interruption.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <ranges>
#include <set>
#include <vector>

namespace muster {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_existing(const std::string& path) {
    throw Error(Fault::usage, path + ": already exists", "--force replaces it");
}

// Some folders cannot be opened, and some file systems do not sync them. Only a disk that fails is a reason to stop.
void sync_folder(const fs::path& folder, const std::string& name) {
    const int number = ::open(folder.empty() ? "." : folder.c_str(), O_RDONLY | O_CLOEXEC);
    const Descriptor closer(number, name);
    if (number >= 0 && ::fsync(number) != 0 && (errno == EIO || errno == ENOSPC || errno == EDQUOT)) {
        throw_system_error(name, "write", errno);
    }
}

bool exchange_names(const std::string& one, const std::string& other) {
    return ::renameat2(AT_FDCWD, one.c_str(), AT_FDCWD, other.c_str(), RENAME_EXCHANGE) == 0;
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

AtomicRename::AtomicRename(std::string name, std::string target, Overwrite overwrite, FolderTest is_replaceable)
    : name_(std::move(name)),
      target_(std::move(target)),
      overwrite_(overwrite),
      is_replaceable_(is_replaceable),
      temporary_(Temporary::name_beside(target_)) {
    const Uninterrupted until_created;
    if (is_replaceable != nullptr && ::mkdir(temporary_.path().c_str(), S_IRWXU) != 0) {
        throw_system_error(target_, "create", errno);
    }
}

std::string AtomicRename::path() const {
    return is_replaceable_ == nullptr ? temporary_.path() : (temporary_.path() / fs::path(target_).filename()).string();
}

void AtomicRename::sync_entries() const {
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
            sync_folder(entry, name_);
        } else {
            Descriptor::open(entry, O_RDONLY, target_).sync();
        }
    }
}

void AtomicRename::commit_all(std::span<AtomicRename* const> renames) {
    // Its writer would go on writing to a file that has no name.
    std::vector<std::string> replaced;
    for (const AtomicRename* each : renames) {
        if (each->overwrite_ == Overwrite::yes) {
            replaced.push_back(each->target_);
        }
    }
    refuse_if_written(replaced);

    const Uninterrupted all_or_none;
    try {
        for (AtomicRename* each : renames) {
            each->is_replaceable_ == nullptr ? each->rename_file() : each->rename_entries();
        }
        std::set<fs::path> synced;
        for (const AtomicRename* each : renames) {
            if (const auto [folder, is_new] = synced.insert(fs::path(each->target_).parent_path()); is_new) {
                sync_folder(*folder, each->name_);
            }
        }
    } catch (const std::exception& error) {
        std::string left;
        for (AtomicRename* each : std::views::reverse(renames)) {
            if (const std::string words = each->undo(); !words.empty()) {
                left.insert(0, "; " + words);
            }
        }
        if (left.empty()) {
            throw;
        }
        throw Error(Fault::io, error.what() + left, "that could not be undone; all other files are as they were");
    }
}

void AtomicRename::move(const std::string& from, const std::string& to) {
    if (std::rename(from.c_str(), to.c_str()) != 0) {
        throw_system_error(name_, "create", errno);
    }
    steps_.push_back({.kind = Step::Kind::moved, .from = from, .to = to});
}

void AtomicRename::rename_file() {
    if (overwrite_ == Overwrite::no) {
        // Unlike a rename, this fails if another process has taken the name since we looked.
        if (::link(path().c_str(), target_.c_str()) == 0) {
            steps_.push_back({.kind = Step::Kind::created, .from = {}, .to = target_});
            return;
        }
        if (errno == EEXIST && status_of(target_).type != FileStatus::Type::missing) {
            refuse_existing(name_);
        }
    }
    const bool replaces = status_of(target_).type != FileStatus::Type::missing;
    const bool is_kept =
        replaces && ::link(target_.c_str(), earlier_.emplace(Temporary::name_beside(target_)).path().c_str()) == 0;
    move(path(), target_);
    if (is_kept) {
        // One rename of the second name then undoes it all.
        steps_.back() = {.kind = Step::Kind::moved, .from = target_, .to = earlier_->path()};
    } else if (replaces) {
        steps_.back().kind = Step::Kind::replaced_for_good;
    }
}

// One folder changes places with the earlier one, where the file system can do that. Otherwise what is replaced goes
// first, and the target's own name is the first to go and the last to come. So that name never stands for a mixture.
void AtomicRename::rename_entries() {
    std::vector<fs::path> entries{path()};
    std::ranges::copy_if(fs::directory_iterator(temporary_.path()), std::back_inserter(entries),
                         [&](const fs::directory_entry& entry) { return entry.path() != path(); });
    const auto target_of = [&](const fs::path& entry) { return fs::path(target_).replace_filename(entry.filename()); };
    std::vector<fs::path> replacing;
    std::ranges::copy_if(entries, std::back_inserter(replacing), [&](const fs::path& entry) {
        return check_target(target_of(entry), overwrite_, is_replaceable_).type != FileStatus::Type::missing;
    });
    if (entries.size() == 1 && !replacing.empty() && exchange_names(path(), target_)) {
        steps_.push_back({.kind = Step::Kind::exchanged, .from = target_, .to = path()});
        return;
    }
    for (const fs::path& entry : replacing) {
        move(target_of(entry), Temporary::name_beside(entry));
    }
    for (const fs::path& entry : std::views::reverse(entries)) {
        move(entry, target_of(entry));
    }
}

std::string AtomicRename::undo() {
    const auto is_undone = [](const Step& step) {
        switch (step.kind) {
            case Step::Kind::created:
                return ::unlink(step.to.c_str()) == 0;
            case Step::Kind::moved:
                return std::rename(step.to.c_str(), step.from.c_str()) == 0;
            case Step::Kind::exchanged:
                return exchange_names(step.to, step.from);
            default:
                return false;
        }
    };
    while (!steps_.empty() && is_undone(steps_.back())) {
        steps_.pop_back();
    }
    if (steps_.empty()) {
        return "";
    }
    // The only copy of what was there must outlive us.
    if (is_replaceable_ != nullptr) {
        temporary_.keep();
        return fmt::format("{} is new or incomplete, and what it replaced is in {}", name_, temporary_.path());
    }
    if (earlier_ && steps_.back().to == earlier_->path()) {
        earlier_->keep();
        return fmt::format("{} is new, and what it replaced is {}", name_, earlier_->path());
    }
    return name_ + " is new";
}

}  // namespace muster
