#include <muster/formats/array/hdf5/helper/limits.hpp>

#include <muster/base/helper/server/server.hpp>

#include <algorithm>
#include <unordered_set>

namespace muster::formats::hdf5::source {
namespace {

// For the present question.
struct Work {
    std::uint64_t file_size = 0;
    std::unordered_set<std::uint64_t> addresses_read;
    std::uint64_t bytes_read = 0;
    std::uint64_t largest_read = 0;
    std::uint64_t largest_decoded = 0;
    bool is_timed = true;
};
Work work;

void set_limits() {
    constexpr std::uint64_t mebibyte = std::uint64_t{1} << 20U;
    constexpr std::uint64_t gibibyte = std::uint64_t{1} << 30U;
    // One object, such as the mappings of a virtual dataset, may be slow to parse. But a damaged length makes for a
    // large read too, and must not buy hours.
    const std::uint64_t slow_parsing = std::min(work.largest_read, 16 * mebibyte) / 2;
    // A second for each mebibyte of this sum.
    const std::uint64_t effort = mebibyte + work.bytes_read / 32 + slow_parsing + work.largest_decoded;
    helper::limit_time(work.is_timed ? static_cast<double>(effort) / mebibyte : INT32_MAX);
    // The library makes room for an object, and for copies, before it reads it.
    helper::limit_memory(gibibyte + 4 * std::min(work.file_size, gibibyte) + 16 * work.bytes_read +
                         8 * work.largest_decoded);
}

}  // namespace

void begin_question(std::uint64_t file_size) {
    work = {.file_size = file_size};
    set_limits();
}

void note_read(std::uint64_t address, std::uint64_t size) {
    if (work.addresses_read.insert(address).second) {
        work.bytes_read += size;
        work.largest_read = std::max(work.largest_read, size);
        helper::note_progress();
        set_limits();
    }
}

void without_time_limit(const std::function<void()>& action) {
    work.is_timed = false;
    set_limits();
    action();
    helper::note_progress();
    work.is_timed = true;
    set_limits();
}

void expect_decoding(std::uint64_t size) {
    work.largest_decoded = std::max(work.largest_decoded, size);
    set_limits();
}

}  // namespace muster::formats::hdf5::source
