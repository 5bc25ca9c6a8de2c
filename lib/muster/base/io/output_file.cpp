#include <muster/base/io/output_file.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/io/atomic_rename.hpp>
#include <muster/base/io/interruption.hpp>
#include <muster/base/io/write_lock.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <vector>

namespace muster {
namespace {

constexpr std::size_t buffer_size = std::size_t{1} << 16U;

}  // namespace

OutputFile::OutputFile(Descriptor descriptor, bool seekable, std::unique_ptr<AtomicRename> rename)
    : descriptor_(std::move(descriptor)), seekable_(seekable), rename_(std::move(rename)) {}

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
    const Uninterrupted until_created;
    auto rename =
        std::make_unique<AtomicRename>(path, replaces ? std::filesystem::canonical(path).string() : path, overwrite);
    Descriptor descriptor = Descriptor::open(rename->path(), O_RDWR | O_CREAT | O_EXCL, path);
    if (replaces) {
        descriptor.set_permissions(existing.permissions);
    }
    return {std::move(descriptor), true, std::move(rename)};
}

OutputFile OutputFile::several(const std::string& path, Overwrite overwrite, FolderTest is_replaceable) {
    const std::string target = path.substr(0, path.find_last_not_of('/') + 1);
    if (path == "-" || path == "/dev/stdout" || status_of(path).type == FileStatus::Type::other) {
        throw Error(Fault::usage, "the output's format is several files, so it cannot go to a pipe", "give -o NAME");
    }
    const bool replaces = check_target(target, overwrite, is_replaceable).type == FileStatus::Type::directory;
    OutputFile file(
        Descriptor(-1, path), false,
        std::make_unique<AtomicRename>(path, replaces ? std::filesystem::canonical(target).string() : target, overwrite,
                                       is_replaceable));
    file.needs_syncing_entries_ = true;
    return file;
}

OutputFile OutputFile::live(const std::string& path, Overwrite overwrite) {
    const FileStatus::Type type = path == "-" ? FileStatus::Type::other : status_of(path).type;
    if (type == FileStatus::Type::other) {
        return atomic(path, overwrite);
    }
    // Each of thousands of ranks may come here, so only the lock is asked whether a file that exists is in use.
    if (type != FileStatus::Type::regular || overwrite == Overwrite::no) {
        static_cast<void>(check_target(path, overwrite));
    }
    const int flags = O_WRONLY | O_CREAT | (overwrite == Overwrite::yes ? 0 : O_EXCL);
    const int number = ::open(path.c_str(), flags | O_CLOEXEC, 0666);
    if (number < 0) {
        throw_system_error(path, "create", errno);
    }
    Descriptor descriptor(number, path);
    take_write_lock(number, path, WriteLock::writing);
    if (overwrite == Overwrite::yes && ::ftruncate(number, 0) != 0) {
        throw_system_error(path, "write", errno);
    }
    return {std::move(descriptor), true, nullptr};
}

OutputFile OutputFile::scratch(const std::string& tmpdir, std::uint64_t in_memory) {
    OutputFile file(in_memory > 0 ? Descriptor::in_memory() : Descriptor::scratch(tmpdir), true, nullptr);
    file.spill_at_ = in_memory > 0 ? in_memory : UINT64_MAX;
    file.tmpdir_ = tmpdir;
    return file;
}

std::string OutputFile::temporary() const { return rename_ ? rename_->path() : ""; }

void OutputFile::spill() {
    Descriptor on_disk = Descriptor::scratch(tmpdir_);
    Bytes piece(buffer_size);
    for (std::uint64_t at = 0; const std::size_t count = descriptor_.read_at(at, piece); at += count) {
        on_disk.write(ByteView(piece).first(count));
    }
    descriptor_ = std::move(on_disk);
    spill_at_ = UINT64_MAX;
}

void OutputFile::skip_to(std::uint64_t position) {
    flush();
    if (const std::uint64_t size = descriptor_.status().size; size != position) {
        fail(Fault::io, "{}: has {} bytes where {} were written: the disk or a quota may be full", name(), size,
             position);
    }
    descriptor_.seek(position_ = position);
}

void OutputFile::encode(Encoding encoding) {
    if (!encoding_) {
        encoding_ = std::move(encoding);
        return;
    }
    encoding_ = [first = std::move(encoding), then = std::move(encoding_)](ByteView bytes, bool is_end, Bytes& out) {
        Bytes between;
        first(bytes, is_end, between);
        then(between, is_end, out);
    };
}

void OutputFile::write(ByteView bytes) {
    position_ += bytes.size();
    Bytes encoded;
    if (encoding_) {
        encoding_(bytes, false, encoded);
        bytes = encoded;
    }
    if (position_ > spill_at_) {
        spill();
    }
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
    if (std::exchange(needs_syncing_entries_, false)) {
        rename_->sync_entries();
    }
    if (!descriptor_.is_open()) {
        return;
    }
    if (encoding_) {
        std::exchange(encoding_, nullptr)({}, true, buffer_);
    }
    flush();
    if (seekable_) {
        descriptor_.sync();
    }
    descriptor_.close();
    buffer_ = {};
}

void OutputFile::commit() { commit_together(std::array{this}); }

void OutputFile::commit_together(std::span<OutputFile* const> files) {
    std::vector<AtomicRename*> renames;
    for (OutputFile* file : files) {
        file->close();
        if (file->rename_) {
            renames.push_back(file->rename_.get());
        }
    }
    AtomicRename::commit_all(renames);
    for (OutputFile* file : files) {
        file->rename_.reset();
    }
}

InputPointer OutputFile::read_back() {
    flush();
    return std::make_shared<InputFile>(std::move(descriptor_));
}

}  // namespace muster
