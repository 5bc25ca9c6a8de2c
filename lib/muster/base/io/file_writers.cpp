#include <muster/base/io/file_writers.hpp>

#include <muster/base/error.hpp>
#include <muster/base/io/descriptor.hpp>

#include <fmt/format.h>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

namespace muster {
namespace {

namespace fs = std::filesystem;

/// Their paths, by inode.
using Files = std::multimap<std::uint64_t, std::string>;

Files regular_files_in(std::span<const std::string> paths) {
    Files files;
    const auto add = [&](const std::string& path) {
        const FileStatus status = status_of(path);
        if (status.type == FileStatus::Type::regular) {
            files.emplace(status.identity.inode, path);
        }
        return status.type;
    };
    for (const std::string& path : paths) {
        if (add(path) == FileStatus::Type::directory) {
            std::error_code error;
            for (fs::recursive_directory_iterator entry(path, error), end; entry != end; entry.increment(error)) {
                add(entry->path());
            }
        }
    }
    return files;
}

// Null unless `path` leads to one of `files`.
const std::string* file_at(const Files& files, const std::string& path) {
    struct stat status{};
    if (::stat(path.c_str(), &status) == 0) {
        for (auto [file, end] = files.equal_range(status.st_ino); file != end; ++file) {
            // If it has been deleted meanwhile, another file may have got its inode.
            if (status_of(file->second).identity == FileIdentity{status.st_dev, status.st_ino}) {
                return &file->second;
            }
        }
    }
    return nullptr;
}

// The permissions of a link in /proc/PID/fd are those with which its file was opened.
const std::string* opened_by(const fs::path& process, const Files& files) {
    std::error_code error;
    for (fs::directory_iterator link(process / "fd", error), end; link != end; link.increment(error)) {
        struct stat status{};
        if (::lstat(link->path().c_str(), &status) == 0 && (status.st_mode & S_IWUSR) != 0) {
            if (const std::string* file = file_at(files, link->path())) {
                return file;
            }
        }
    }
    return nullptr;
}

// A mapping outlives the descriptor that it was made from.
const std::string* mapped_by(const fs::path& process, const Files& files) {
    std::ifstream maps(process / "maps");
    for (std::string line; std::getline(maps, line);) {
        if (const std::size_t mode = line.find(' ') + 1;
            line.size() < mode + 4 || line[mode + 1] != 'w' || line[mode + 3] != 's') {
            continue;
        }
        std::istringstream fields(line);
        std::string unused;
        std::uint64_t inode = 0;
        std::string path;
        fields >> unused >> unused >> unused >> unused >> inode >> std::ws;
        // The device that is shown is not always the one that stat gives.
        if (files.contains(inode) && std::getline(fields, path)) {
            if (const std::string* file = file_at(files, path)) {
                return file;
            }
        }
    }
    return nullptr;
}

std::string find_local_writer(const Files& files) {
    const std::string own = std::to_string(::getpid());
    std::error_code error;
    for (fs::directory_iterator process("/proc", error), end; process != end; process.increment(error)) {
        const std::string number = process->path().filename();
        if (number == own || number.find_first_not_of("0123456789") != std::string::npos) {
            continue;
        }
        const std::string* file = opened_by(*process, files);
        file = file != nullptr ? file : mapped_by(*process, files);
        if (file != nullptr) {
            std::string program;
            std::getline(std::ifstream(process->path() / "comm"), program);
            return fmt::format("{}: process {} ({}) has it open for writing", *file, number, program);
        }
    }
    return {};
}

// Record locks and flock do not see each other, and libhdf5 takes the latter.
bool is_locked(const std::string& path) {
    const int number = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    const Descriptor closer(number, path);
    struct flock lock{};
    lock.l_type = F_RDLCK;
    return number >= 0 && ((::fcntl(number, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK) ||
                           (::flock(number, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK));
}

}  // namespace

std::string find_writer(std::span<const std::string> paths) {
    const Files files = regular_files_in(paths);
    if (std::string writer = files.empty() ? "" : find_local_writer(files); !writer.empty()) {
        return writer;
    }
    for (const auto& [inode, path] : files) {
        if (is_locked(path)) {
            return path + ": a process has it locked for writing";
        }
    }
    return {};
}

void refuse_if_written(std::span<const std::string> paths) {
    if (const std::string writer = find_writer(paths); !writer.empty()) {
        throw Error(Fault::conflict, writer, "wait until its job has ended");
    }
}

}  // namespace muster
