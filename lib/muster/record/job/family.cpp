#include <muster/record/job/family.hpp>

#include <mpi.h>

#include <array>
#include <climits>
#include <cstdlib>
#include <string>

namespace muster::record {
namespace {

[[maybe_unused]] std::string library_version() {
    std::array<char, MPI_MAX_LIBRARY_VERSION_STRING + 1> text{};
    int size = 0;
    PMPI_Get_library_version(text.data(), &size);
    return text.data();
}

[[maybe_unused]] std::string without_links(const std::string& path) {
    std::array<char, PATH_MAX> resolved{};
    return ::realpath(path.c_str(), resolved.data()) != nullptr ? resolved.data() : path;
}

}  // namespace

int fits([[maybe_unused]] const char* path) {
#if defined(OPEN_MPI)
    // Releases 3 to 5 have one interface.
    const auto interface = [](long release) { return release >= 3 && release <= 5 ? 3 : release; };
    const std::string version = library_version();
    const std::size_t number = version.find(" v");
    return number != std::string::npos &&
           interface(std::strtol(version.c_str() + number + 2, nullptr, 10)) == interface(OMPI_MAJOR_VERSION);
#elif defined(MPICH_NUMVERSION)
    // The libraries that share MPICH's interface all have the number 12.
    return without_links(path).find(".so.12") != std::string::npos ||
           library_version().find(MPICH_VERSION) != std::string::npos;
#else
    for (std::string rest = MUSTER_MPI_LIBRARIES ":"; !rest.empty(); rest.erase(0, rest.find(':') + 1)) {
        if (without_links(rest.substr(0, rest.find(':'))) == without_links(path)) {
            return 1;
        }
    }
    return 0;
#endif
}

}  // namespace muster::record
