#include <muster/formats/hdf5/module/source_file.hpp>

#include <muster/base/fail.hpp>

#include <sys/resource.h>

#include <filesystem>

namespace muster::formats::hdf5::source {
namespace {

// The most recently used comes last.
std::vector<File*>& open_files() {
    static std::vector<File*> files;
    return files;
}

// Each takes a descriptor, and half a megabyte or more.
std::size_t most_open_files() {
    static const std::size_t count = [] {
        rlimit limit{};
        ::getrlimit(RLIMIT_NOFILE, &limit);
        return std::clamp<std::size_t>(limit.rlim_cur / 8, 1, 32);
    }();
    return count;
}

// A spooled pipe and standard input have no path but that of their descriptor.
std::string path_of_descriptor(const InputFile& input) {
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", error)) {
        if (status_of(entry.path()).identity == input.identity()) {
            return entry.path();
        }
    }
    fail(Fault::io, "{}: was moved or replaced while it was being read", input.name());
}

Handle open_file(const InputFile& input) {
    const Handle access(H5Pcreate(H5P_FILE_ACCESS));
    // Decoded chunks are kept by the tile cache, within the memory budget.
    checked(H5Pset_cache(access, 0, 1, 0, 1));
    std::string path = input.name();
    if (status_of(path).identity != input.identity()) {
        path = path_of_descriptor(input);
        // The default driver insists on resolving the link, which leads to no name.
        checked(H5Pset_fapl_stdio(access));
    }
    try {
        return Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
    } catch (const Malformed& error) {
        const std::string_view cause = error.what();
        if (cause.find("lock") != std::string_view::npos && cause.find("block") == std::string_view::npos) {
            throw Error(Fault::io, fmt::format("{}: cannot be opened: {}", input.name(), cause),
                        "a program may still be writing it; if none is, set HDF5_USE_FILE_LOCKING=FALSE");
        }
        if (cause.starts_with("truncated")) {
            fail(Fault::truncated, "{}: truncated at byte {} (HDF5: {})", input.name(), input.size(), cause);
        }
        fail(Fault::damaged, "{}: cannot be opened as HDF5: {}", input.name(), cause);
    }
}

}  // namespace

std::unique_lock<std::recursive_mutex> lock_quietly() {
    std::unique_lock lock = lock_library();
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    return lock;
}

void throw_library_error() {
    std::string cause;
    const auto take_innermost = [](unsigned /*depth*/, const H5E_error2_t* error, void* text) -> herr_t {
        auto& kept = *static_cast<std::string*>(text);
        // A filter that is not installed first shows as a failed search for plugins.
        if (error->desc != nullptr && (kept.empty() || std::string_view(error->desc).starts_with("required filter"))) {
            kept = error->desc;
        }
        return 0;
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, take_innermost, &cause);
    H5Eclear2(H5E_DEFAULT);
    // A disk that fails is no damage for --salvage to pass over. The text has "filename = 'NAME', ... errno = N".
    const std::size_t code = cause.rfind(", errno = ");
    if (const std::size_t name = cause.find('\'') + 1;
        cause.starts_with("file read failed") && code != std::string::npos) {
        throw_system_error(cause.substr(name, cause.rfind("', file descriptor") - name), "read",
                           static_cast<int>(std::strtol(&cause[cause.find('=', code) + 1], nullptr, 10)));
    }
    throw Malformed(cause.empty() ? "the HDF5 library gives no cause" : cause.substr(0, cause.find('\n')));
}

File::~File() {
    const auto lock = lock_library();
    close();
}

hid_t File::handle() {
    std::vector<File*>& files = open_files();
    if (!handle_) {
        if (files.size() >= most_open_files()) {
            files.front()->close();
        }
        handle_ = std::make_unique<Handle>(open_file(*input_));
    }
    std::erase(files, this);
    files.push_back(this);
    return *handle_;
}

hid_t File::dataset(const std::string& path) {
    constexpr std::size_t most_open_datasets = 16;
    const hid_t file = handle();
    if (const auto found = datasets_.find(path); found != datasets_.end()) {
        return found->second;
    }
    if (datasets_.size() >= most_open_datasets) {
        datasets_.clear();
    }
    return datasets_.emplace(path, H5Dopen2(file, path.c_str(), H5P_DEFAULT)).first->second;
}

void File::close() {
    datasets_.clear();
    handle_.reset();
    std::erase(open_files(), this);
}

}  // namespace muster::formats::hdf5::source
