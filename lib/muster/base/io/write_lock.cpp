#include <muster/base/io/write_lock.hpp>

#include <muster/base/error.hpp>

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>

namespace muster {
namespace {

// A writer locks the second byte, and a claim both.
constexpr off_t claim_byte = 0;
constexpr off_t writer_byte = 1;

struct flock range_from(off_t first, short type) {
    struct flock range{};
    range.l_type = type;
    range.l_start = first;
    range.l_len = writer_byte + 1 - first;
    return range;
}

}  // namespace

WriteLock write_lock_on(int number) {
    struct flock found = range_from(claim_byte, F_RDLCK);
    if (::fcntl(number, F_OFD_GETLK, &found) != 0 || found.l_type == F_UNLCK) {
        return WriteLock::none;
    }
    // The length 0 stands for the whole file, as other programs lock it.
    return found.l_start == claim_byte && found.l_len != 0 ? WriteLock::claimed : WriteLock::writing;
}

bool has_write_lock(const std::string& path) {
    if (struct stat status{}; ::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) {
        return false;
    }
    const int number = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
    const Descriptor closer(number, path);
    return number >= 0 && write_lock_on(number) != WriteLock::none;
}

void take_write_lock(int number, const std::string& path, WriteLock lock) {
    struct flock range = range_from(lock == WriteLock::claimed ? claim_byte : writer_byte, F_WRLCK);
    if (::fcntl(number, F_OFD_SETLK, &range) != 0 && (errno == EAGAIN || errno == EACCES)) {
        throw Error(Fault::conflict, path + ": a process has it locked for writing", "wait until its job has ended");
    }
}

void admit_writer(int number) {
    struct flock range = range_from(writer_byte, F_UNLCK);
    ::fcntl(number, F_OFD_SETLK, &range);
}

Descriptor hold_write_lock(const std::string& path) {
    const int number = ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
    if (number < 0) {
        throw_system_error(path, "open", errno);
    }
    Descriptor file(number, path);
    take_write_lock(number, path, WriteLock::writing);
    return file;
}

}  // namespace muster
