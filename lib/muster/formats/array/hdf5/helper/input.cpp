#include <muster/formats/array/hdf5/helper/input.hpp>

#include <muster/base/fail.hpp>

#include <sys/file.h>

namespace muster::formats::hdf5::source {
namespace {

// As libhdf5's own drivers do it. But the lock is not kept, since we may have the file open for longer than muster.
bool is_locked_by_a_writer(int descriptor) {
    const char* const setting = std::getenv("HDF5_USE_FILE_LOCKING");
    if (setting != nullptr && (std::string_view(setting) == "FALSE" || std::string_view(setting) == "0")) {
        return false;
    }
    if (::flock(descriptor, LOCK_SH | LOCK_NB) != 0) {
        return errno == EWOULDBLOCK;
    }
    ::flock(descriptor, LOCK_UN);
    return false;
}

}  // namespace

InputPointer open_input(Descriptor file) {
    if (!file.is_open()) {
        throw_system_error(file.name(), "open", EMFILE);
    }
    if (is_locked_by_a_writer(file.number())) {
        throw Error(Fault::io, file.name() + ": cannot be opened: it is locked",
                    "a program may still be writing it; if none is, set HDF5_USE_FILE_LOCKING=FALSE");
    }
    return std::make_shared<InputFile>(std::move(file));
}

}  // namespace muster::formats::hdf5::source
