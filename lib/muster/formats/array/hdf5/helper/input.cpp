#include <muster/formats/array/hdf5/helper/input.hpp>

#include <muster/base/fail.hpp>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <filesystem>

namespace muster::formats::hdf5::source {
namespace {

// A spooled pipe, standard input and an unfinished output have no path but that of muster's descriptor.
std::string path_to(const protocol::Request& request) {
    if (status_of(request.file).identity == request.identity) {
        return request.file;
    }
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator(fmt::format("/proc/{}/fd", ::getppid()), error)) {
        if (status_of(entry.path()).identity == request.identity) {
            return entry.path();
        }
    }
    fail(Fault::io, "{}: was moved or replaced while it was being read", request.file);
}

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

InputPointer open_input(const protocol::Request& request) {
    const int descriptor = ::open(path_to(request).c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        throw_system_error(request.file, "open", errno);
    }
    auto input = std::make_shared<InputFile>(Descriptor(descriptor, request.file));
    if (input->identity() != request.identity) {
        fail(Fault::io, "{}: was replaced while it was being read", request.file);
    }
    if (is_locked_by_a_writer(descriptor)) {
        throw Error(Fault::io, request.file + ": cannot be opened: it is locked",
                    "a program may still be writing it; if none is, set HDF5_USE_FILE_LOCKING=FALSE");
    }
    return input;
}

}  // namespace muster::formats::hdf5::source
