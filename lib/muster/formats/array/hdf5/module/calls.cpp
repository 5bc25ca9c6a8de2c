#include <muster/formats/array/hdf5/module/calls.hpp>

#include <muster/base/fail.hpp>

#include <cerrno>

namespace muster::formats::hdf5::writer {
namespace {

// At exit libhdf5 closes what is still open, and crashes on a file that it could not write. This has to come before any
// other call, so it runs when the module is loaded.
[[maybe_unused]] const herr_t leaves_files_at_exit = H5dont_atexit();

herr_t keep_innermost(unsigned depth, const H5E_error2_t* error, void* cause) {
    if (depth == 0 && error->desc != nullptr) {
        *static_cast<std::string*>(cause) = error->desc;
    }
    return 0;
}

}  // namespace

std::unique_lock<std::recursive_mutex> enter_library() {
    auto lock = lock_library();
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);  // Each thread has its own setting.
    errno = 0;
    return lock;
}

void throw_if_disk_failed(const std::string& file) {
    if (const int code = errno; code == ENOSPC || code == EDQUOT || code == EFBIG || code == EIO) {
        throw_system_error(file, "write", code);
    }
}

void throw_library_error(const std::string& file) {
    throw_if_disk_failed(file);
    std::string cause = "no reason is given";
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &cause);
    fail(Fault::io, "{}: libhdf5 cannot write it: {}", file, cause.substr(0, cause.find('\n')));
}

}  // namespace muster::formats::hdf5::writer
