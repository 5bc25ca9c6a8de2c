#include <muster/base/output_file.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/random_id.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <filesystem>

namespace muster {
namespace {

constexpr std::size_t buffer_size = std::size_t{1} << 16U;

// A list that only grows and takes no lock, so that a signal handler can walk it.
struct Slot {
    std::atomic<const char*> path = nullptr;
    Slot* next = nullptr;
};
std::atomic<Slot*> slots = nullptr;

Slot* claim_slot(const char* path) {
    for (Slot* slot = slots; slot != nullptr; slot = slot->next) {
        if (const char* vacant = nullptr; slot->path.compare_exchange_strong(vacant, path)) {
            return slot;
        }
    }
    auto* slot = new Slot{.path = path, .next = slots};
    while (!slots.compare_exchange_weak(slot->next, slot)) {
    }
    return slot;
}

[[noreturn]] void refuse_existing(const std::string& path) {
    throw Error(Fault::usage, path + ": already exists", "--force replaces it");
}

FileStatus check_target(const std::string& path, Overwrite overwrite) {
    if (path.empty()) {
        fail(Fault::usage, "the output's name is empty");
    }
    const FileStatus status = status_of(path);
    if (status.type == FileStatus::Type::directory || path.back() == '/') {
        throw_system_error(path, "create", EISDIR);
    }
    if (status.type == FileStatus::Type::regular && overwrite == Overwrite::no) {
        refuse_existing(path);
    }
    return status;
}

}  // namespace

class OutputFile::Temporary {
public:
    Temporary(std::filesystem::path target, Overwrite overwrite)
        : target_(std::move(target)),
          overwrite_(overwrite),
          path_(target_.parent_path() / fmt::format(".muster-{:016x}.tmp", random_id())),
          slot_(claim_slot(path_.c_str())) {}
    Temporary(const Temporary&) = delete;
    Temporary& operator=(const Temporary&) = delete;
    ~Temporary() {
        ::unlink(path_.c_str());
        slot_->path = nullptr;
    }

    [[nodiscard]] const std::string& path() const { return path_; }

    void publish(const std::string& name) const {
        if (overwrite_ == Overwrite::no) {
            // Unlike a rename, this fails if another process has taken the name since we looked.
            if (::link(path_.c_str(), target_.c_str()) == 0) {
                return;
            }
            if (errno == EEXIST && status_of(target_).type != FileStatus::Type::missing) {
                refuse_existing(name);
            }
        }
        if (std::rename(path_.c_str(), target_.c_str()) != 0) {
            throw_system_error(name, "create", errno);
        }
    }

    // The file is whole under its name by now, so a folder that cannot be opened or synced is no reason to fail.
    void sync_folder() const {
        const std::string folder = target_.has_parent_path() ? target_.parent_path().string() : ".";
        if (const int number = ::open(folder.c_str(), O_RDONLY | O_CLOEXEC); number >= 0) {
            ::fsync(number);
            ::close(number);
        }
    }

private:
    std::filesystem::path target_;
    Overwrite overwrite_;
    std::string path_;
    Slot* slot_;
};

OutputFile::OutputFile(Descriptor descriptor, bool seekable, std::unique_ptr<Temporary> temporary)
    : descriptor_(std::move(descriptor)), seekable_(seekable), temporary_(std::move(temporary)) {}

OutputFile::OutputFile(OutputFile&& other) noexcept = default;
OutputFile::~OutputFile() = default;

OutputFile OutputFile::atomic(const std::string& path, Overwrite overwrite) {
    if (path == "-" || path == "/dev/stdout") {
        return {Descriptor::duplicate(STDOUT_FILENO, "standard output"), false, nullptr};
    }
    const FileStatus existing = check_target(path, overwrite);
    if (existing.type == FileStatus::Type::other) {
        return {Descriptor::open(path, O_WRONLY, path), false, nullptr};
    }
    // Replacing goes through a symbolic link, and leaves the file no more public than it was.
    const bool replaces = existing.type == FileStatus::Type::regular;
    auto temporary =
        std::make_unique<Temporary>(replaces ? std::filesystem::canonical(path).string() : path, overwrite);
    Descriptor descriptor = Descriptor::open(temporary->path(), O_RDWR | O_CREAT | O_EXCL, path);
    if (replaces) {
        descriptor.set_permissions(existing.permissions);
    }
    return {std::move(descriptor), true, std::move(temporary)};
}

OutputFile OutputFile::live(const std::string& path, Overwrite overwrite) {
    if (path == "-" || check_target(path, overwrite).type == FileStatus::Type::other) {
        return atomic(path, overwrite);
    }
    const int flags = O_WRONLY | O_CREAT | (overwrite == Overwrite::yes ? O_TRUNC : O_EXCL);
    return {Descriptor::open(path, flags, path), true, nullptr};
}

OutputFile OutputFile::scratch(const std::string& tmpdir) { return {Descriptor::scratch(tmpdir), true, nullptr}; }

void OutputFile::write(ByteView bytes) {
    position_ += bytes.size();
    if (buffer_.size() + bytes.size() < buffer_size) {
        buffer_.append(bytes);
    } else {
        descriptor_.write(buffer_, bytes);
        buffer_.clear();
    }
}

void OutputFile::flush() {
    descriptor_.write(buffer_);
    buffer_.clear();
}

void OutputFile::close() {
    flush();
    if (seekable_) {
        descriptor_.sync();
    }
    descriptor_.close();
    buffer_ = {};
}

void OutputFile::commit() {
    if (descriptor_.is_open()) {
        close();
    }
    if (temporary_) {
        temporary_->publish(name());
        temporary_->sync_folder();
        temporary_.reset();
    }
}

InputPointer OutputFile::read_back() {
    flush();
    return std::make_shared<InputFile>(std::move(descriptor_));
}

void remove_temporaries() noexcept {
    for (const Slot* slot = slots; slot != nullptr; slot = slot->next) {
        if (const char* path = slot->path) {
            ::unlink(path);
        }
    }
}

}  // namespace muster
