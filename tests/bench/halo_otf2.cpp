#include "halo.hpp"
#include "otf2_archive.hpp"

#include <numeric>

namespace bench {
namespace {

void write_event(OTF2_EvtWriter* writer, const HaloEvent& event, std::int64_t previous) {
    using Kind = HaloEvent::Kind;
    switch (event.kind) {
        case Kind::enter:
            check(OTF2_EvtWriter_Enter(writer, nullptr, event.time, event.name));
            break;
        case Kind::leave:
            check(OTF2_EvtWriter_Leave(writer, nullptr, event.time, event.name));
            break;
        case Kind::send:
            check(OTF2_EvtWriter_MpiSend(writer, nullptr, event.time, event.peer, 0, event.tag, event.bytes));
            break;
        case Kind::recv:
            check(OTF2_EvtWriter_MpiRecv(writer, nullptr, event.time, event.peer, 0, event.tag, event.bytes));
            break;
        case Kind::collective:
            check(OTF2_EvtWriter_MpiCollectiveBegin(writer, nullptr, previous));
            check(OTF2_EvtWriter_MpiCollectiveEnd(writer, nullptr, event.time, OTF2_COLLECTIVE_OP_ALLREDUCE, 0,
                                                  OTF2_UNDEFINED_UINT32, event.bytes, event.bytes));
    }
}

void write_definitions(OTF2_Archive* archive, const std::vector<std::uint64_t>& counts, std::int64_t length) {
    OTF2_GlobalDefWriter* writer = OTF2_Archive_GetGlobalDefWriter(archive);
    check(OTF2_GlobalDefWriter_WriteClockProperties(writer, 1'000'000'000, 0, length, OTF2_UNDEFINED_TIMESTAMP));
    check(OTF2_GlobalDefWriter_WriteString(writer, 0, ""));
    OTF2_RegionRef region = 0;
    for (const std::string& name : Halo::names()) {
        check(OTF2_GlobalDefWriter_WriteString(writer, region + 1, name.c_str()));
        check(OTF2_GlobalDefWriter_WriteRegion(writer, region, region + 1, region + 1, 0, OTF2_REGION_ROLE_FUNCTION,
                                               OTF2_PARADIGM_USER, OTF2_REGION_FLAG_NONE, 0, 0, 0));
        ++region;
    }
    check(OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, 0, 0, 0, OTF2_UNDEFINED_SYSTEM_TREE_NODE));
    const auto ranks = static_cast<std::uint32_t>(counts.size());
    for (std::uint32_t rank = 0; rank < ranks; ++rank) {
        check(OTF2_GlobalDefWriter_WriteLocationGroup(writer, rank, 0, OTF2_LOCATION_GROUP_TYPE_PROCESS, 0,
                                                      OTF2_UNDEFINED_LOCATION_GROUP));
        check(OTF2_GlobalDefWriter_WriteLocation(writer, rank, 0, OTF2_LOCATION_TYPE_CPU_THREAD, counts[rank], rank));
    }
    std::vector<std::uint64_t> members(ranks);
    std::iota(members.begin(), members.end(), 0);
    check(OTF2_GlobalDefWriter_WriteGroup(writer, 0, 0, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI,
                                          OTF2_GROUP_FLAG_NONE, ranks, members.data()));
    check(OTF2_GlobalDefWriter_WriteGroup(writer, 1, 0, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI,
                                          OTF2_GROUP_FLAG_NONE, ranks, members.data()));
    check(OTF2_GlobalDefWriter_WriteComm(writer, 0, 0, 1, OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE));
}

}  // namespace

void write_otf2(const Halo& halo, const std::string& folder) {
    OTF2_Archive* archive = create_archive(folder);
    std::vector<std::uint64_t> counts(halo.ranks);
    std::int64_t length = 0;
    for (int rank = 0; rank < halo.ranks; ++rank) {
        OTF2_EvtWriter* writer = OTF2_Archive_GetEvtWriter(archive, rank);
        std::int64_t previous = 0;
        for (const HaloEvent& event : halo.events_of(rank)) {
            write_event(writer, event, previous);
            previous = event.time;
        }
        length = std::max(length, previous);
        check(OTF2_EvtWriter_GetNumberOfEvents(writer, &counts[rank]));
        check(OTF2_Archive_CloseEvtWriter(archive, writer));
    }
    finish_locations(archive, counts.size());
    write_definitions(archive, counts, length);
    check(OTF2_Archive_Close(archive));
}

}  // namespace bench
