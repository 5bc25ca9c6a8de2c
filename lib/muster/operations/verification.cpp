#include <muster/operations/verification.hpp>

#include <muster/base/fail.hpp>
#include <muster/formats/multi_file.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

namespace muster::operations {
namespace {

namespace fs = std::filesystem;

void drop_from_cache(const fs::path& path) {
    if (const int number = ::open(path.c_str(), O_RDONLY | O_CLOEXEC); number >= 0) {
        ::posix_fadvise(number, 0, 0, POSIX_FADV_DONTNEED);
        ::close(number);
    }
}

}  // namespace

void require_readable(const Format& format, const std::string& path) {
    if (!format.reads) {
        fail(Fault::usage, "muster does not read {} files, so it cannot verify one", format.name);
    }
    if (path == "-" || path == "/dev/stdout" || status_of(path).type == FileStatus::Type::other) {
        throw Error(Fault::usage, "a pipe or a device cannot be read back to verify it", "give -o FILE");
    }
}

std::vector<Input> reopen(const Context& context, OutputFile& output) {
    output.close();
    const std::string path = output.temporary();
    drop_from_cache(path);
    if (fs::is_directory(path)) {
        std::ranges::for_each(fs::recursive_directory_iterator(path), drop_from_cache);
    }
    return list_inputs(context, std::array{fs::absolute(path).string()});
}

Context for_reading_back(const Context& context) {
    return {.threads = context.threads,
            .memory = context.memory,
            .tmpdir = context.tmpdir,
            .on_progress = context.on_progress,
            .ledger = context.ledger};
}

void throw_unverified(const OutputFile& output, std::string_view what) {
    throw Error(Fault::conflict, fmt::format("{}: does not read back as the inputs do: {}", output.name(), what),
                "nothing was written or removed; the native formats hold all that any input has");
}

}  // namespace muster::operations
