// Makes the system misbehave as $FAULT says:
//
//   rot               The middle byte of a file changes when it is synced.
//   fail CALL N       The Nth call fails.
//   break CALL N      So do all after it.
//   stumble           Reads and writes take turns at being interrupted and at moving half of their bytes.
//   refuse lock N     Every lock fails with the error number N, as on a file system that has none.
//   signal CALL N S   Signal number S arrives just before the Nth call.
//
// CALL is read, write, sync, rename, remove or close, each with its variants. Calls count if they are on a file under
// $FAULT_FOLDER, or on a pipe other than standard error. Each fault adds "FUNCTION r|w PATH" to the file $FAULT_LOG.
// With $FAULT_FOLDER, random identifiers are the same in each run, so that outputs can be compared byte by byte.

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio_ext.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sstream>
#include <string>

namespace {

struct Plan {
    std::string fault;
    std::string call;
    long nth = 0;
    int signal = 0;
    std::string folder;
    std::string log;
};

std::string variable(const char* name) {
    const char* const value = std::getenv(name);
    return value == nullptr ? "" : value;
}

// Null while the libraries before us start. Never destroyed, since files are still closed at exit.
const Plan* plan = nullptr;

[[gnu::constructor]] void read_plan() {
    auto* fresh = new Plan;
    std::istringstream(variable("FAULT")) >> fresh->fault >> fresh->call >> fresh->nth >> fresh->signal;
    fresh->folder = variable("FAULT_FOLDER");
    fresh->log = variable("FAULT_LOG");
    plan = fresh;
}

bool is_planned(std::string_view fault) { return plan != nullptr && plan->fault == fault; }

// Empty if calls on it do not count.
std::string path_of(int fd) {
    std::array<char, 4096> text{};
    const ssize_t size = ::readlink(("/proc/self/fd/" + std::to_string(fd)).c_str(), text.data(), text.size() - 1);
    const std::string path = size > 0 ? text.data() : "";
    return fd != STDERR_FILENO && (path.starts_with(plan->folder) || path.starts_with("pipe:")) ? path : "";
}

void record(const char* function, int fd, const std::string& path) {
    const bool only_reads = (::fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDONLY;
    const std::string line = function + std::string(only_reads ? " r " : " w ") + path + "\n";
    const int log = ::open(plan->log.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0600);
    ::syscall(SYS_write, log, line.data(), line.size());
    ::syscall(SYS_close, log);
}

// Counts the call, and says whether it is to fail, with errno set. A rename or a removal has a `name` in place of `fd`.
bool fails(std::string_view call, const char* function, int fd, const char* name = nullptr) {
    static std::atomic<long> calls = 0;
    if (plan == nullptr || plan->call != call) {
        return false;
    }
    const std::string path = name != nullptr ? name : path_of(fd);
    if (path.empty()) {
        return false;
    }
    if (const long number = ++calls; number < plan->nth || (number > plan->nth && !is_planned("break"))) {
        return false;
    }
    record(function, fd, path);
    if (is_planned("signal")) {
        static_cast<void>(std::raise(plan->signal));
        return false;
    }
    errno = call == "write" ? ENOSPC : EIO;
    return true;
}

// The same for a call that moves `size` bytes, which may become fewer.
bool transfer_fails(std::string_view call, const char* function, int fd, std::size_t& size) {
    thread_local bool was_interrupted = false;
    if (const std::string path = is_planned("stumble") ? path_of(fd) : ""; !path.empty()) {
        record(function, fd, path);
        was_interrupted = !was_interrupted;
        if (was_interrupted) {
            errno = EINTR;
            return true;
        }
        size -= size / 2;
    }
    return fails(call, function, fd);
}

template <class Result, class... Arguments>
Result real(const char* function, Arguments... arguments) {
    return reinterpret_cast<Result (*)(Arguments...)>(::dlsym(RTLD_NEXT, function))(arguments...);
}

template <class... Rest>
ssize_t transfer(const char* call, const char* function, int fd, const void* data, std::size_t size, Rest... rest) {
    return transfer_fails(call, function, fd, size) ? -1 : real<ssize_t>(function, fd, data, size, rest...);
}

template <class... Rest>
ssize_t transfer_parts(const char* call, const char* function, int fd, const iovec* parts, int count, Rest... rest) {
    for (; count > 1 && parts->iov_len == 0; --count) {
        ++parts;
    }
    iovec first = count > 0 ? *parts : iovec{};
    if (transfer_fails(call, function, fd, first.iov_len)) {
        return -1;
    }
    return is_planned("stumble") ? real<ssize_t>(function, fd, &first, 1, rest...)
                                 : real<ssize_t>(function, fd, parts, count, rest...);
}

// The C library's own calls of read and write cannot be replaced.
bool stream_fails(const char* call, const char* function, FILE* stream) {
    if (stream == nullptr || !fails(call, function, ::fileno(stream))) {
        return false;
    }
    stream->_flags |= _IO_ERR_SEEN;
    return true;
}

template <class... Rest>
int on_file(const char* call, const char* function, int fd, Rest... rest) {
    return fails(call, function, fd) ? -1 : real<int>(function, fd, rest...);
}

template <class... Arguments>
int on_name(const char* function, const char* name, Arguments... arguments) {
    return fails("rename", function, -1, name) ? -1 : real<int>(function, arguments...);
}

// The file is closed even so, as on Linux.
template <class File>
int close_file(const char* function, int fd, File file) {
    const bool is_failing = fails("close", function, fd);
    const int result = real<int>(function, file);
    errno = is_failing ? EIO : errno;
    return is_failing ? -1 : result;
}

int sync_file(const char* function, int fd) {
    struct stat status{};
    char byte = 0;
    if (is_planned("rot") && ::fstat(fd, &status) == 0 && ::pread(fd, &byte, 1, status.st_size / 2) == 1) {
        byte ^= 1;
        if (::pwrite(fd, &byte, 1, status.st_size / 2) != 1) {
            std::abort();
        }
    }
    return on_file("sync", function, fd);
}

template <class... Rest>
int on_lock(const char* function, bool is_lock, Rest... rest) {
    if (is_lock && is_planned("refuse")) {
        errno = static_cast<int>(plan->nth);
        return -1;
    }
    return real<int>(function, rest...);
}

bool is_lock_command(int command) {
    return std::ranges::count(std::array{F_GETLK, F_SETLK, F_SETLKW, F_OFD_GETLK, F_OFD_SETLK, F_OFD_SETLKW}, command) >
           0;
}

int count_as_entropy(void* into, std::size_t size) {
    static std::atomic<std::uint64_t> draws = 0;
    const std::uint64_t draw = ++draws;
    std::memset(into, 0, size);
    std::memcpy(into, &draw, std::min(size, sizeof draw));
    return 0;
}

}  // namespace

// Under a name of its own in C++, since the headers make some of these inline, or give them other symbols.
#define REPLACE(Result, name, parameters, body)       \
    Result name##_replaced parameters __asm__(#name); \
    Result name##_replaced parameters {               \
        const char* const self = #name;               \
        return body;                                  \
    }

// clang-format off
REPLACE(ssize_t, read, (int fd, void* to, size_t n), transfer("read", self, fd, to, n))
REPLACE(ssize_t, pread, (int fd, void* to, size_t n, off_t at), transfer("read", self, fd, to, n, at))
REPLACE(ssize_t, pread64, (int fd, void* to, size_t n, off64_t at), transfer("read", self, fd, to, n, at))
REPLACE(ssize_t, readv, (int fd, const iovec* to, int n), transfer_parts("read", self, fd, to, n))
REPLACE(ssize_t, preadv, (int fd, const iovec* to, int n, off_t at), transfer_parts("read", self, fd, to, n, at))
REPLACE(ssize_t, preadv64, (int fd, const iovec* to, int n, off64_t at), transfer_parts("read", self, fd, to, n, at))
REPLACE(size_t, fread, (void* to, size_t size, size_t n, FILE* file),
        stream_fails("read", self, file) ? 0 : real<size_t>(self, to, size, n, file))

REPLACE(ssize_t, write, (int fd, const void* from, size_t n), transfer("write", self, fd, from, n))
REPLACE(ssize_t, pwrite, (int fd, const void* from, size_t n, off_t at), transfer("write", self, fd, from, n, at))
REPLACE(ssize_t, pwrite64, (int fd, const void* from, size_t n, off64_t at), transfer("write", self, fd, from, n, at))
REPLACE(ssize_t, writev, (int fd, const iovec* from, int n), transfer_parts("write", self, fd, from, n))
REPLACE(ssize_t, pwritev, (int fd, const iovec* from, int n, off_t at), transfer_parts("write", self, fd, from, n, at))
REPLACE(ssize_t, pwritev64, (int fd, const iovec* from, int n, off64_t at),
        transfer_parts("write", self, fd, from, n, at))
REPLACE(ssize_t, copy_file_range, (int from, off64_t* from_at, int to, off64_t* to_at, size_t n, unsigned flags),
        transfer_fails("write", self, to, n) ? -1 : real<ssize_t>(self, from, from_at, to, to_at, n, flags))
REPLACE(int, ftruncate, (int fd, off_t size), on_file("write", self, fd, size))
REPLACE(int, ftruncate64, (int fd, off64_t size), on_file("write", self, fd, size))
REPLACE(size_t, fwrite, (const void* from, size_t size, size_t n, FILE* file),
        stream_fails("write", self, file) ? 0 : real<size_t>(self, from, size, n, file))
REPLACE(int, fflush, (FILE* file),
        file != nullptr && ::__fpending(file) > 0 && stream_fails("write", self, file) ? EOF : real<int>(self, file))

REPLACE(int, fsync, (int fd), sync_file(self, fd))
REPLACE(int, fdatasync, (int fd), sync_file(self, fd))
REPLACE(int, syncfs, (int fd), on_file("sync", self, fd))

REPLACE(int, rename, (const char* from, const char* to), on_name(self, to, from, to))
REPLACE(int, renameat, (int in, const char* from, int into, const char* to), on_name(self, to, in, from, into, to))
REPLACE(int, renameat2, (int in, const char* from, int into, const char* to, unsigned flags),
        on_name(self, to, in, from, into, to, flags))
REPLACE(int, link, (const char* from, const char* to), on_name(self, to, from, to))
REPLACE(int, linkat, (int in, const char* from, int into, const char* to, int flags),
        on_name(self, to, in, from, into, to, flags))

REPLACE(int, remove, (const char* path), fails("remove", self, -1, path) ? -1 : real<int>(self, path))

REPLACE(int, close, (int fd), close_file(self, fd, fd))
REPLACE(int, fclose, (FILE* file), close_file(self, ::fileno(file), file))

REPLACE(int, flock, (int fd, int how), on_lock(self, true, fd, how))
REPLACE(int, fcntl, (int fd, int command, void* more), on_lock(self, is_lock_command(command), fd, command, more))
REPLACE(int, fcntl64, (int fd, int command, void* more), on_lock(self, is_lock_command(command), fd, command, more))

REPLACE(int, getentropy, (void* to, size_t n),
        plan == nullptr || plan->folder.empty() ? real<int>(self, to, n) : count_as_entropy(to, n))

// What _FORTIFY_SOURCE makes of the reads.
REPLACE(ssize_t, __read_chk, (int fd, void* to, size_t n, size_t room), transfer("read", self, fd, to, n, room))
REPLACE(ssize_t, __pread_chk, (int fd, void* to, size_t n, off_t at, size_t room),
        transfer("read", self, fd, to, n, at, room))
REPLACE(ssize_t, __pread64_chk, (int fd, void* to, size_t n, off64_t at, size_t room),
        transfer("read", self, fd, to, n, at, room))
// clang-format on
