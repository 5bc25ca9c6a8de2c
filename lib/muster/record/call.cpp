#include <muster/record/call.hpp>

#include <dlfcn.h>

#include <bit>

namespace muster::record {

void Call::enter_poll(bool has_found) {
    if (has_found) {
        enter();
        return;
    }
    ++lane.idle_polls;
    if (lane.wants_idle_poll()) {
        static const NameId counter = session.journal.name("idle polls");
        enter();
        lane.add({.ticks = begin,
                  .name = counter,
                  .type = Entry::Type::counter,
                  .number = std::bit_cast<std::uint64_t>(static_cast<double>(lane.idle_polls))});
    }
}

void* real_function(const char* name) { return ::dlsym(RTLD_NEXT, name); }

std::int64_t size_of(const MPI_Status& status) {
    int count = 0;
    if (PMPI_Get_count(&status, MPI_BYTE, &count) == MPI_SUCCESS && count >= 0) {
        return count;
    }
    MPI_Count large = 0;
    return PMPI_Get_elements_x(&status, MPI_BYTE, &large) == MPI_SUCCESS && large >= 0 ? large : trace::unknown;
}

}  // namespace muster::record
