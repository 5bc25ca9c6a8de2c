#include <muster/base/random_id.hpp>

#include <muster/base/error.hpp>

#include <unistd.h>

#include <cerrno>

namespace muster {

std::uint64_t random_id() {
    std::uint64_t id = 0;
    if (::getentropy(&id, sizeof id) != 0) {
        throw_system_error("the kernel's random numbers", "read", errno);
    }
    return id;
}

}  // namespace muster
