// Writes traces.otf2 into the current folder with libotf2 alone: what real recorders may write, and our samples lack.
// tests/cli/trace/test_trace_otf2.py says what it should be read as.

#include <otf2/otf2.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <vector>

namespace {

// World ranks 0 to 3, whose ids fall; rank 0's second thread; and rank 1's GPU stream.
constexpr std::array<OTF2_LocationRef, 6> locations{40, 30, 20, 10, 5, std::uint64_t{1} << 40U};
enum Comm : OTF2_CommRef { reversed, world, self, between, global };
enum Text : OTF2_StringRef { none, outer, inner, host, stream, power, watts, request, file, value };
constexpr std::array texts{"", "outer", "inner", "n1", "stream", "power", "W", "request", "a.c", "value"};
constexpr OTF2_TimeStamp start = 1000;

void check(OTF2_ErrorCode code) {
    if (code != OTF2_SUCCESS) {
        std::abort();
    }
}

#define EVENT(Record, time, ...) check(OTF2_EvtWriter_##Record(writer, list, start + (time)__VA_OPT__(, ) __VA_ARGS__))
#define DEFINE(Kind, ...) check(OTF2_GlobalDefWriter_Write##Kind(writer, __VA_ARGS__))

// A message's size is its place in the order of sending.
void rank_0(OTF2_EvtWriter* writer, OTF2_AttributeList* list) {
    EVENT(MpiSend, 10, 1, world, 7, 1);
    EVENT(MpiIsend, 11, 1, world, 7, 99, 5);
    EVENT(MpiIsend, 13, 1, world, 7, 3, 6);
    EVENT(MpiRequestCancelled, 14, 5);
    EVENT(MpiIsendComplete, 15, 6);
    EVENT(MpiSend, 16, 1, world, 7, 4);
    EVENT(MpiSend, 20, 0, reversed, 1, 10);
    EVENT(MpiSend, 21, 0, self, 1, 11);
    EVENT(MpiRecv, 22, 0, self, 1, 11);
    EVENT(MpiSend, 23, 1, between, 1, 12);
}

void second_thread(OTF2_EvtWriter* writer, OTF2_AttributeList* list) { EVENT(MpiSend, 12, 1, world, 7, 2); }

void rank_1(OTF2_EvtWriter* writer, OTF2_AttributeList* list) {
    EVENT(MpiIrecvRequest, 1, 1);
    EVENT(MpiIrecvRequest, 2, 9);
    EVENT(MpiIrecvRequest, 3, 2);
    EVENT(MpiRequestCancelled, 4, 9);
    EVENT(MpiIrecvRequest, 5, 9);
    EVENT(MpiIrecv, 30, 0, world, 7, 3, 9);
    EVENT(MpiRecv, 31, 0, world, 7, 4);
    EVENT(MpiIrecv, 32, 0, world, 7, 2, 2);
    EVENT(MpiIrecv, 33, 0, world, 7, 1, 1);
    EVENT(MpiSend, 34, 3, global, 1, 13);
}

// Its clock is 100 ticks ahead at first, and then falls back faster than time passes.
void rank_2(OTF2_EvtWriter* writer, OTF2_AttributeList* list) {
    EVENT(Enter, 150, 0);
    EVENT(Leave, 200, 0);
    EVENT(OmpJoin, 205);
}

void rank_3(OTF2_EvtWriter* writer, OTF2_AttributeList* list) {
    EVENT(MpiRecv, 40, 3, reversed, 1, 10);
    EVENT(MpiRecv, 41, 0, between, 1, 12);
    EVENT(MpiRecv, 42, 1, global, 1, 13);
    EVENT(NonBlockingCollectiveRequest, 50, 1);
    EVENT(MpiCollectiveBegin, 51);
    EVENT(MpiRequestTest, 52, OTF2_UNDEFINED_UINT64);
    EVENT(MpiCollectiveEnd, 53, OTF2_COLLECTIVE_OP_GATHERV, reversed, 1, 8, 0);
    EVENT(NonBlockingCollectiveComplete, 57, OTF2_COLLECTIVE_OP_BARRIER, reversed, OTF2_COLLECTIVE_ROOT_NONE, 0, 0, 1);
}

void gpu(OTF2_EvtWriter* writer, OTF2_AttributeList* list) {
    const OTF2_Type type = OTF2_TYPE_INT64;
    const OTF2_MetricValue milliwatts{.signed_int = -1500};
    EVENT(CallingContextEnter, 60, 1, 2);
    EVENT(CallingContextSample, 61, 1, 1, OTF2_UNDEFINED_INTERRUPT_GENERATOR);
    EVENT(CallingContextLeave, 62, 1);
    EVENT(Metric, 63, 1, 1, &type, &milliwatts);
    check(OTF2_AttributeList_AddInt8(list, 0, -3));
    check(OTF2_AttributeList_AddSourceCodeLocationRef(list, 1, 0));
    EVENT(ParameterString, 64, 0, inner);
    EVENT(RmaPut, 65, 0, 2, 4096, 77);
    EVENT(OmpFork, 66, OTF2_UNDEFINED_UINT32);
    EVENT(OmpTaskCreate, 67, OTF2_UNDEFINED_UINT64);
    EVENT(BufferFlush, 68, start + 69);
    // Its length takes the long form.
    const std::vector<OTF2_StringRef> arguments(200, file);
    EVENT(ProgramBegin, 70, outer, 200, arguments.data());
}

void define_communicators(OTF2_GlobalDefWriter* writer) {
    const auto group = [&](OTF2_GroupRef id, OTF2_GroupType type, std::vector<std::uint64_t> members,
                           OTF2_GroupFlag flags = 0) {
        DEFINE(Group, id, none, type, OTF2_PARADIGM_MPI, flags, static_cast<std::uint32_t>(members.size()),
               members.data());
    };
    DEFINE(Group, 9, none, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MEASUREMENT_SYSTEM, 0, 2, &locations[3]);
    group(0, OTF2_GROUP_TYPE_COMM_LOCATIONS, {locations.begin(), locations.begin() + 4});
    group(1, OTF2_GROUP_TYPE_COMM_GROUP, {3, 2, 1, 0});
    group(2, OTF2_GROUP_TYPE_COMM_GROUP, {0, 1, 2, 3});
    group(3, OTF2_GROUP_TYPE_COMM_SELF, {});
    group(4, OTF2_GROUP_TYPE_COMM_GROUP, {2, 3});
    group(5, OTF2_GROUP_TYPE_COMM_GROUP, {0, 1});
    group(6, OTF2_GROUP_TYPE_COMM_GROUP, {1, 3}, OTF2_GROUP_FLAG_GLOBAL_MEMBERS);
    DEFINE(Comm, reversed, none, 1, world, 0);
    DEFINE(Comm, world, none, 2, OTF2_UNDEFINED_COMM, 0);
    DEFINE(Comm, self, none, 3, OTF2_UNDEFINED_COMM, 0);
    DEFINE(InterComm, between, none, 4, 5, world, 0);
    DEFINE(Comm, global, none, 6, world, 0);
}

void define(OTF2_GlobalDefWriter* writer) {
    DEFINE(ClockProperties, 1'000'000'000, start, 1, OTF2_UNDEFINED_TIMESTAMP);
    for (OTF2_StringRef id = 0; id < texts.size(); ++id) {
        DEFINE(String, id, texts[id]);
    }
    DEFINE(SystemTreeNode, 0, host, none, OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    for (OTF2_LocationGroupRef rank = 0; rank < 4; ++rank) {
        DEFINE(LocationGroup, 3 - rank, none, OTF2_LOCATION_GROUP_TYPE_PROCESS, 0, OTF2_UNDEFINED_LOCATION_GROUP);
        DEFINE(Location, locations[rank], none, OTF2_LOCATION_TYPE_CPU_THREAD, 1, 3 - rank);
    }
    DEFINE(LocationGroup, 4, none, OTF2_LOCATION_GROUP_TYPE_ACCELERATOR, 0, 2);
    DEFINE(Location, locations[4], none, OTF2_LOCATION_TYPE_CPU_THREAD, 1, 3);
    DEFINE(Location, locations[5], stream, OTF2_LOCATION_TYPE_ACCELERATOR_STREAM, 1, 4);
    DEFINE(Region, 0, outer, none, none, OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_USER, 0, none, 0, 0);
    DEFINE(Region, 70000, inner, none, none, OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_USER, 0, none, 0, 0);
    DEFINE(SourceCodeLocation, 0, file, 12);
    DEFINE(CallingContext, 0, 0, 0, OTF2_UNDEFINED_CALLING_CONTEXT);
    DEFINE(CallingContext, 1, 70000, 0, 0);
    const OTF2_MetricMemberRef member = 0;
    DEFINE(MetricMember, member, power, none, OTF2_METRIC_TYPE_OTHER, OTF2_METRIC_ABSOLUTE_POINT, OTF2_TYPE_INT64,
           OTF2_BASE_DECIMAL, -3, watts);
    DEFINE(MetricClass, 0, 1, &member, OTF2_METRIC_ASYNCHRONOUS, OTF2_RECORDER_KIND_ABSTRACT);
    DEFINE(MetricInstance, 1, 0, locations[5], OTF2_SCOPE_SYSTEM_TREE_NODE, 0);
    DEFINE(Attribute, 0, value, none, OTF2_TYPE_INT8);
    DEFINE(Attribute, 1, request, none, OTF2_TYPE_SOURCE_CODE_LOCATION);
    DEFINE(Parameter, 0, power, OTF2_PARAMETER_TYPE_STRING);
    define_communicators(writer);
    DEFINE(RmaWin, 0, outer, world, 0);
}

void define_rank_2(OTF2_DefWriter* writer) {
    const std::uint64_t region = 70000;
    OTF2_IdMap* map = OTF2_IdMap_CreateFromUint64Array(1, &region, false);
    check(OTF2_DefWriter_WriteMappingTable(writer, OTF2_MAPPING_REGION, map));
    OTF2_IdMap_Free(map);
    check(OTF2_DefWriter_WriteClockOffset(writer, start, -100, 0));
    check(OTF2_DefWriter_WriteClockOffset(writer, start + 200, -100, 0));
    check(OTF2_DefWriter_WriteClockOffset(writer, start + 210, -130, 0));
}

}  // namespace

int main() {
    const OTF2_FlushCallbacks flushing{.otf2_pre_flush = [](void*, OTF2_FileType, OTF2_LocationRef, void*,
                                                            bool) -> OTF2_FlushType { return OTF2_FLUSH; },
                                       .otf2_post_flush = nullptr};
    OTF2_Archive* archive = OTF2_Archive_Open(".", "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                                              OTF2_CHUNK_SIZE_MIN, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    check(OTF2_Archive_SetFlushCallbacks(archive, &flushing, nullptr));
    check(OTF2_Archive_SetSerialCollectiveCallbacks(archive));
    check(OTF2_Archive_OpenEvtFiles(archive));
    check(OTF2_Archive_OpenDefFiles(archive));
    OTF2_AttributeList* list = OTF2_AttributeList_New();
    for (std::size_t index = 0; const auto write : {rank_0, rank_1, rank_2, rank_3, second_thread, gpu}) {
        const OTF2_LocationRef location = locations[index++];
        write(OTF2_Archive_GetEvtWriter(archive, location), list);
        OTF2_DefWriter* definitions = OTF2_Archive_GetDefWriter(archive, location);
        if (write == rank_2) {
            define_rank_2(definitions);
        }
    }
    OTF2_AttributeList_Delete(list);
    define(OTF2_Archive_GetGlobalDefWriter(archive));
    check(OTF2_Archive_Close(archive));
}
