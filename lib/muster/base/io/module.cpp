#include <muster/base/io/module.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/io/descriptor.hpp>

#include <dlfcn.h>

#include <filesystem>

namespace muster {
namespace {

std::string place_of(std::string_view file) {
    static const std::filesystem::path folder = [] {
        Dl_info library{};
        ::dladdr(reinterpret_cast<void*>(&place_of), &library);
        return std::filesystem::weakly_canonical(library.dli_fname).parent_path() / "muster";
    }();
    return folder / file;
}

}  // namespace

bool Module::is_installed() const { return status_of(place_of(file)).type == FileStatus::Type::regular; }

std::string Module::path() const {
    if (!is_installed()) {
        throw Error(Fault::usage, fmt::format("this needs {}, which is not installed", place_of(file)),
                    fmt::format("install {}, and build muster again", package));
    }
    return place_of(file);
}

void* Module::address_of(const char* name) const {
    void* const library = ::dlopen(path().c_str(), RTLD_LAZY | RTLD_LOCAL);
    void* const address = library == nullptr ? nullptr : ::dlsym(library, name);
    if (address == nullptr) {
        // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps the message for each thread.
        throw Error(Fault::io, ::dlerror(), fmt::format("install {}", package));
    }
    return address;
}

}  // namespace muster
