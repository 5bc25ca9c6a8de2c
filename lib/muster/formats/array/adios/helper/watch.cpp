// The fortified headers define pread themselves.
#undef _FORTIFY_SOURCE

#include <muster/formats/array/adios/helper/watch.hpp>

#include <muster/base/helper/server/server.hpp>

#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <ctime>
#include <filesystem>

namespace muster::formats::adios {
namespace {

thread_local std::vector<FileRead>* recorded = nullptr;
std::atomic<std::int64_t> nanoseconds_slept = 0;

ssize_t watched_read(int descriptor, void* into, std::size_t size, off_t offset) {
    static auto* const real = reinterpret_cast<decltype(&::pread)>(::dlsym(RTLD_NEXT, "pread"));
    const ssize_t count = real(descriptor, into, size, offset);
    if (count == 0 && size > 0) {
        helper::give_up({.fault = Fault::truncated, .cause = path_of(descriptor)});
    }
    if (recorded != nullptr && count > 0) {
        recorded->push_back({descriptor, static_cast<std::uint64_t>(offset), static_cast<std::uint64_t>(count)});
    }
    return count;
}

// A reader sleeps only to wait for a writer.
int watched_sleep(const timespec* duration, timespec* left) {
    constexpr std::int64_t second = 1000000000;
    nanoseconds_slept += duration->tv_sec * second + duration->tv_nsec;
    if (nanoseconds_slept > 2 * second) {
        helper::give_up({.cause = "it waits for bytes that are not there, so one of the files is cut short"});
    }
    errno = ::clock_nanosleep(CLOCK_MONOTONIC, 0, duration, left);
    return errno == 0 ? 0 : -1;
}

}  // namespace

void set_limits(const protocol::Request& request) {
    constexpr std::uint64_t mebibyte = std::uint64_t{1} << 20U;
    nanoseconds_slept = 0;
    helper::limit_time(5 + static_cast<double>(10 * request.metadata_size + request.block_size) / mebibyte);
    helper::limit_memory(1024 * mebibyte + 256 * request.metadata_size + 8 * request.block_size);
}

std::vector<FileRead> reads_during(const std::function<void()>& action) {
    thread_local std::vector<FileRead> reads;
    reads.clear();
    recorded = &reads;
    action();
    recorded = nullptr;
    return reads;
}

std::string path_of(int descriptor) {
    std::error_code ignored;
    return std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor), ignored);
}

}  // namespace muster::formats::adios

// The dynamic linker binds the library's calls to these, rather than to the C library's.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::visibility("default")]] ssize_t pread(int descriptor, void* into, size_t size, off_t offset) {
    return muster::formats::adios::watched_read(descriptor, into, size, offset);
}

extern "C" [[gnu::visibility("default")]] int nanosleep(const timespec* duration, timespec* left) {
    return muster::formats::adios::watched_sleep(duration, left);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
