// Makes the system misbehave as $FAULT says. "rot": the middle byte of a file changes when it is synced.

#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <string_view>

extern "C" int fsync(int fd) {
    const char* const fault = std::getenv("FAULT");
    struct stat status{};
    char byte = 0;
    if (fault != nullptr && std::string_view(fault) == "rot" && ::fstat(fd, &status) == 0 &&
        ::pread(fd, &byte, 1, status.st_size / 2) == 1) {
        byte ^= 1;
        if (::pwrite(fd, &byte, 1, status.st_size / 2) != 1) {
            std::abort();
        }
    }
    return reinterpret_cast<decltype(&fsync)>(::dlsym(RTLD_NEXT, "fsync"))(fd);
}
