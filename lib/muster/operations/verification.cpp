#include <muster/operations/verification.hpp>

#include <muster/base/fail.hpp>
#include <muster/formats/bundles.hpp>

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

bool is_named_file(const InputFile& file) {
    const std::string& name = file.name();
    return name != "standard input" && !name.starts_with("/dev/fd/") && !name.starts_with("/proc/") &&
           name != "/dev/stdin" && status_of(name).type != FileStatus::Type::other;
}

// A folder stays if it holds anything that is not its format's own.
// Only a Zarr store has folders of its own, and a hidden one in it is not, unless it is a node.
void remove_part(const fs::path& path, bool is_in_store = false) {
    is_in_store = is_in_store || fs::exists(fs::symlink_status(path / "zarr.json"));
    std::error_code error;
    if (fs::is_directory(fs::symlink_status(path, error))) {
        for (const fs::directory_entry& entry : std::vector<fs::directory_entry>(fs::directory_iterator(path), {})) {
            const std::string name = entry.path().filename();
            if (entry.is_directory() && !entry.is_symlink()
                    ? is_in_store && (!name.starts_with('.') || fs::exists(entry.path() / "zarr.json"))
                    : formats::belongs_in_bundle(name)) {
                remove_part(entry, is_in_store);
            }
        }
    }
    if (fs::remove(path, error); error && error != std::errc::directory_not_empty) {
        throw_system_error(path.native(), "remove this input, though the output is whole", error.value());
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
    return formats::find_inputs(context, std::array{fs::absolute(path).string()});
}

Context for_reading_back(const Context& context) {
    return {.threads = context.threads,
            .memory = context.memory,
            .tmpdir = context.tmpdir,
            .on_progress = context.on_progress};
}

void throw_unverified(const OutputFile& output, std::string_view what) {
    throw Error(Fault::conflict, fmt::format("{}: does not read back as the inputs do: {}", output.name(), what),
                "nothing was written or removed; the native formats hold all that any input has");
}

std::vector<Input> with_listed_files(std::vector<Input> inputs, const array::Dataset& dataset,
                                     const formats::Placing& placing) {
    if (!placing.manifest.empty()) {
        std::erase_if(
            inputs, [&](const Input& input) { return input.file->identity() == status_of(placing.manifest).identity; });
        for (const auto& source : dataset.sources()) {
            if (status_of(source->name()).type == FileStatus::Type::regular) {
                inputs.push_back({.file = std::make_shared<InputFile>(source->name())});
            }
        }
    }
    return inputs;
}

void require_unchanged(std::span<const Input> inputs) {
    for (const Input& input : inputs) {
        const FileStatus now = status_of(input.file->name());
        if (is_named_file(*input.file) && (now.identity != input.file->identity() || now.size != input.file->size())) {
            fail(Fault::conflict, "{}: has changed while it was read; its writer may still be running",
                 input.file->name());
        }
    }
}

void remove_inputs(std::span<const Input> inputs) {
    for (const Input& input : inputs) {
        for (const std::string& part :
             is_named_file(*input.file) ? formats::parts_of(input.file->name()) : std::vector<std::string>()) {
            remove_part(part);
        }
    }
}

}  // namespace muster::operations
