#include <muster/base/io/descriptor.hpp>

#include <muster/base/error.hpp>
#include <muster/base/io/interruption.hpp>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>

namespace muster {
namespace {

// A file's time can be set to any year.
std::int64_t wrapping_nanoseconds(const timespec& time) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000U + time.tv_nsec);
}

FileStatus convert(const struct stat& raw) {
    FileStatus status{.type = FileStatus::Type::other,
                      .size = static_cast<std::uint64_t>(raw.st_size),
                      .identity = {.device = raw.st_dev, .inode = raw.st_ino},
                      .permissions = raw.st_mode & 0777U,
                      .modified = wrapping_nanoseconds(raw.st_mtim)};
    if (S_ISREG(raw.st_mode)) {
        status.type = FileStatus::Type::regular;
    } else if (S_ISDIR(raw.st_mode)) {
        status.type = FileStatus::Type::directory;
    }
    return status;
}

template <class Call>
auto checked_call(const std::string& name, const char* action, const Call& call) {
    while (true) {
        const auto result = call();
        if (result >= 0) {
            return result;
        }
        if (errno != EINTR) {
            throw_system_error(name, action, errno);
        }
    }
}

// `call` moves some bytes, starting `done` bytes in.
template <class Call>
std::size_t transfer(const std::string& name, const char* action, std::size_t size, const Call& call) {
    std::size_t done = 0;
    while (done < size) {
        const ssize_t count = checked_call(name, action, [&] { return call(done); });
        if (count == 0) {
            break;
        }
        done += static_cast<std::size_t>(count);
    }
    return done;
}

template <class Call>
void write_all(const std::string& name, std::size_t size, const Call& call) {
    if (transfer(name, "write", size, call) < size) {
        throw_system_error(name, "write", ENOSPC);
    }
}

iovec vector_of(ByteView bytes) {
    return {.iov_base = const_cast<std::uint8_t*>(bytes.data()), .iov_len = bytes.size()};
}

}  // namespace

FileStatus status_of(const std::string& path) {
    struct stat raw{};
    if (::stat(path.c_str(), &raw) == 0) {
        return convert(raw);
    }
    if (errno != ENOENT) {
        throw_system_error(path, "open", errno);
    }
    return {};
}

Descriptor::Descriptor(Descriptor&& other) noexcept
    : number_(std::exchange(other.number_, -1)), name_(std::move(other.name_)) {}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    std::swap(name_, other.name_);
    return *this;
}

Descriptor::~Descriptor() {
    if (is_open()) {
        ::close(number_);
    }
}

Descriptor Descriptor::open(const std::string& path, int flags, std::string name) {
    const char* action = (flags & O_CREAT) != 0 ? "create" : "open";
    const int number = checked_call(name, action, [&] { return ::open(path.c_str(), flags | O_CLOEXEC, 0666); });
    return {number, std::move(name)};
}

Descriptor Descriptor::duplicate(int number, std::string name) {
    const int copy = checked_call(name, "open", [&] { return ::fcntl(number, F_DUPFD_CLOEXEC, 3); });
    return {copy, std::move(name)};
}

Descriptor Descriptor::in_memory() {
    const char* const name = "a temporary file in memory";
    const int number = ::memfd_create("muster", MFD_CLOEXEC);
    if (number < 0) {
        throw_system_error(name, "create", errno);
    }
    return {number, name};
}

void Descriptor::seek(std::uint64_t position) const {
    if (::lseek(number_, static_cast<off_t>(position), SEEK_SET) < 0) {
        throw_system_error(name_, "seek", errno);
    }
}

Descriptor Descriptor::scratch(const std::string& directory) {
    std::string place = directory;
    if (place.empty()) {
        const char* from_environment = std::getenv("TMPDIR");
        place = from_environment != nullptr && *from_environment != '\0' ? from_environment : "/tmp";
    }
    std::string name = "a temporary file in " + place;
    std::string path = place + "/.muster-XXXXXX";
    const Uninterrupted until_unlinked;
    const int number = ::mkostemp(path.data(), O_CLOEXEC);
    if (number < 0) {
        throw_system_error(name, "create", errno);
    }
    ::unlink(path.c_str());
    return {number, std::move(name)};
}

bool Descriptor::is_terminal() const { return ::isatty(number_) == 1; }

FileStatus Descriptor::status() const {
    struct stat raw{};
    checked_call(name_, "examine", [&] { return ::fstat(number_, &raw); });
    return convert(raw);
}

std::uint64_t Descriptor::position() const {
    return static_cast<std::uint64_t>(checked_call(name_, "examine", [&] { return ::lseek(number_, 0, SEEK_CUR); }));
}

std::size_t Descriptor::read(ByteSpan into) const {
    return transfer(name_, "read", into.size(),
                    [&](std::size_t done) { return ::read(number_, into.data() + done, into.size() - done); });
}

std::size_t Descriptor::read_at(std::uint64_t offset, ByteSpan into) const {
    return transfer(name_, "read", into.size(), [&](std::size_t done) {
        return ::pread(number_, into.data() + done, into.size() - done, static_cast<off_t>(offset + done));
    });
}

void Descriptor::write(ByteView first, ByteView second) const {
    write_all(name_, first.size() + second.size(), [&](std::size_t done) {
        const std::size_t of_first = std::min(done, first.size());
        const std::array parts{vector_of(first.subspan(of_first)), vector_of(second.subspan(done - of_first))};
        return ::writev(number_, parts.data(), parts.size());
    });
}

void Descriptor::write_at(std::uint64_t offset, ByteView bytes) const {
    write_all(name_, bytes.size(), [&](std::size_t done) {
        return ::pwrite(number_, bytes.data() + done, bytes.size() - done, static_cast<off_t>(offset + done));
    });
}

void Descriptor::set_permissions(unsigned permissions) const {
    // A file system without permissions refuses, and nothing is lost by that.
    ::fchmod(number_, permissions);
}

void Descriptor::sync() const {
    // EINVAL: this kind of file has nothing to sync.
    checked_call(name_, "write", [&] { return ::fsync(number_) == 0 || errno == EINVAL ? 0 : -1; });
}

void Descriptor::close() {
    if (is_open() && ::close(std::exchange(number_, -1)) != 0 && errno != EINTR) {
        throw_system_error(name_, "write", errno);
    }
}

}  // namespace muster
