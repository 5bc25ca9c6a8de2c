#include <muster/formats/trace/otf2/module/write/roles.hpp>

#include <muster/base/text/parse.hpp>
#include <muster/trace/event.hpp>

#include <map>

namespace muster::formats::otf2 {
namespace {

OTF2_RegionRole role_of_collective(trace::Operation operation) {
    using enum trace::Operation;
    switch (operation) {
        case other:
            return OTF2_REGION_ROLE_FUNCTION;
        case barrier:
            return OTF2_REGION_ROLE_BARRIER;
        case broadcast:
        case scatter:
            return OTF2_REGION_ROLE_COLL_ONE2ALL;
        case gather:
        case reduce:
            return OTF2_REGION_ROLE_COLL_ALL2ONE;
        case scan:
        case exscan:
            return OTF2_REGION_ROLE_COLL_OTHER;
        default:
            return OTF2_REGION_ROLE_COLL_ALL2ALL;
    }
}

}  // namespace

OTF2_RegionRole role_of(std::string_view name) {
    static const auto roles = [] {
        std::map<std::string_view, OTF2_RegionRole> all;
        const auto add = [&](OTF2_RegionRole role, std::string_view calls) {
            for (const std::string_view call : split(calls, " ")) {
                all[call] = role;
            }
        };
        add(OTF2_REGION_ROLE_POINT2POINT,
            "Send Bsend Rsend Ssend Isend Ibsend Irsend Issend Send_init Bsend_init Rsend_init Ssend_init "
            "Recv Irecv Mrecv Imrecv Recv_init Probe Iprobe Mprobe Improbe Sendrecv Sendrecv_replace");
        add(OTF2_REGION_ROLE_RMA, "Get Put Rget Rput");
        add(OTF2_REGION_ROLE_ATOMIC,
            "Accumulate Raccumulate Get_accumulate Rget_accumulate Compare_and_swap Fetch_and_op");
        add(OTF2_REGION_ROLE_ALLOCATE, "Win_allocate Win_allocate_shared");
        add(OTF2_REGION_ROLE_FILE_IO_METADATA, "File_open File_close File_delete File_seek File_seek_shared");
        add(OTF2_REGION_ROLE_FILE_IO, "File_sync");
        return all;
    }();
    constexpr std::string_view prefix = "MPI_";
    if (!name.starts_with(prefix)) {
        return OTF2_REGION_ROLE_FUNCTION;
    }
    const std::string_view call = name.substr(prefix.size());
    if (const auto found = roles.find(call); found != roles.end()) {
        return found->second;
    }
    for (const std::string_view transfer : {"File_read", "File_write", "File_iread", "File_iwrite"}) {
        if (call.starts_with(transfer)) {
            return OTF2_REGION_ROLE_FILE_IO;
        }
    }
    if (call.starts_with("Neighbor_") || call.starts_with("Ineighbor_")) {
        return OTF2_REGION_ROLE_COLL_ALL2ALL;
    }
    return role_of_collective(trace::operation_of(name));
}

bool starts_collective(std::string_view name) {
    return name.starts_with("MPI_I") && trace::operation_of(name) != trace::Operation::other;
}

}  // namespace muster::formats::otf2
