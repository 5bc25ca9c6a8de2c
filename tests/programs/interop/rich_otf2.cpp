// Writes an archive with libotf2 alone that has every kind of record and of global definition, and many that share a
// name. Usage: rich-otf2 FOLDER RANKS LINE, where LINE varies some definitions.

#include <otf2/otf2.h>

#include <array>
#include <cstdlib>
#include <map>
#include <numeric>
#include <string>
#include <vector>

namespace {

constexpr OTF2_TimeStamp start = 5000;
constexpr std::uint32_t none = OTF2_UNDEFINED_UINT32;

enum Region : OTF2_RegionRef { program, parallel, helper, other_helper, barrier };
enum Comm : OTF2_CommRef { self, world, reversed, team };
enum Metric : OTF2_MetricRef { both, cycles_alone, power, node_power };
enum Attribute : OTF2_AttributeRef { small, where, bytes, ratio, owner, note };

void check(OTF2_ErrorCode code) {
    if (code != OTF2_SUCCESS) {
        std::abort();
    }
}

#define EVENT(Record, ...) check(OTF2_EvtWriter_##Record(events_, list_, tick_ += 10 __VA_OPT__(, ) __VA_ARGS__))
#define DEFINE(Kind, ...) check(OTF2_GlobalDefWriter_Write##Kind(definitions_, __VA_ARGS__))

class Writer {
public:
    Writer(OTF2_Archive* archive, std::uint32_t ranks, std::uint32_t line)
        : archive_(archive), definitions_(OTF2_Archive_GetGlobalDefWriter(archive)), ranks_(ranks), line_(line) {}

    void write() {
        list_ = OTF2_AttributeList_New();
        DEFINE(ClockProperties, 1'000'000'000, start, 9000, 1'700'000'000'000'000'000);
        text("");
        for (std::uint32_t rank = 0; rank < ranks_; ++rank) {
            write_location(location(rank, 0), [&] { main_thread(rank); });
            write_location(location(rank, 1), [&] { worker(); });
            write_location(location(rank, 2), [&] { samples(); });
            write_location(location(rank, 3), [&] { measure(node_power + rank, {-1500 - std::int64_t{rank}}); });
        }
        OTF2_AttributeList_Delete(list_);
        define_places();
        define_code();
        define_groups();
        define_metrics();
        define_files();
    }

private:
    static OTF2_LocationRef location(std::uint32_t rank, std::uint32_t thread) { return 100 * rank + 7 * thread; }

    OTF2_StringRef text(const std::string& string) {
        const auto [entry, is_new] = strings_.emplace(string, strings_.size());
        if (is_new) {
            DEFINE(String, entry->second, string.c_str());
        }
        return entry->second;
    }

    void write_location(OTF2_LocationRef id, const auto& write_events) {
        events_ = OTF2_Archive_GetEvtWriter(archive_, id);
        tick_ = start + id;
        write_events();
        check(OTF2_EvtWriter_GetNumberOfEvents(events_, &counts_[id]));
        OTF2_Archive_GetDefWriter(archive_, id);
    }

    void measure(OTF2_MetricRef metric, const std::vector<std::int64_t>& numbers) {
        const std::vector<OTF2_Type> types(numbers.size(), OTF2_TYPE_INT64);
        std::vector<OTF2_MetricValue> values;
        values.reserve(numbers.size());
        for (const std::int64_t number : numbers) {
            values.push_back({.signed_int = number});
        }
        EVENT(Metric, metric, static_cast<std::uint8_t>(values.size()), types.data(), values.data());
    }

    void main_thread(std::uint32_t rank) {
        const OTF2_StringRef argument = text("-v");
        EVENT(ProgramBegin, text("a.out"), 1, &argument);
        check(OTF2_AttributeList_AddInt8(list_, small, -3));
        check(OTF2_AttributeList_AddSourceCodeLocationRef(list_, where, 1));
        check(OTF2_AttributeList_AddFloat(list_, ratio, 0.5F));
        check(OTF2_AttributeList_AddLocationRef(list_, owner, location(rank, 1)));
        check(OTF2_AttributeList_AddStringRef(list_, note, text("{}")));
        EVENT(Enter, program);
        for (const Region region : {other_helper, helper, other_helper}) {
            EVENT(Enter, region);
        }
        check(OTF2_AttributeList_AddInt8(list_, small, 4));
        measure(both, {100, 7});
        measure(cycles_alone, {200});
        for (const Region region : {other_helper, helper, other_helper}) {
            EVENT(Leave, region);
        }
        messages(rank);
        threads();
        remote_memory(rank);
        files();
        EVENT(ParameterString, 0, text("fast"));
        EVENT(ParameterInt, 1, -4);
        EVENT(ParameterUnsignedInt, 2, 4);
        EVENT(MeasurementOnOff, OTF2_MEASUREMENT_OFF);
        EVENT(BufferFlush, start + 8000);
        EVENT(Leave, program);
        EVENT(ProgramEnd, -1);
    }

    void messages(std::uint32_t rank) {
        const std::uint32_t next = (rank + 1) % ranks_;
        const std::uint32_t previous = (rank + ranks_ - 1) % ranks_;
        EVENT(CommCreate, reversed);
        EVENT(MpiIrecvRequest, 1);
        EVENT(MpiIsend, next, world, 3, 64, 2);
        EVENT(MpiRequestTest, 1);
        EVENT(MpiIrecv, previous, world, 3, 64, 1);
        EVENT(MpiIsendComplete, 2);
        EVENT(MpiIrecvRequest, 3);
        EVENT(MpiRequestCancelled, 3);
        EVENT(MpiSend, 0, self, 4, 8);
        EVENT(MpiRecv, 0, self, 4, 8);
        EVENT(NonBlockingCollectiveRequest, 4);
        EVENT(Enter, barrier);
        EVENT(MpiCollectiveBegin);
        EVENT(MpiCollectiveEnd, OTF2_COLLECTIVE_OP_BARRIER, world, OTF2_COLLECTIVE_ROOT_NONE, 0, 0);
        EVENT(Leave, barrier);
        EVENT(NonBlockingCollectiveComplete, OTF2_COLLECTIVE_OP_GATHERV, reversed, 0, 8, 24, 4);
        EVENT(CommDestroy, reversed);
    }

    void threads() {
        EVENT(ThreadFork, OTF2_PARADIGM_OPENMP, 2);
        EVENT(ThreadTaskCreate, team, 0, 1);
        EVENT(ThreadJoin, OTF2_PARADIGM_OPENMP);
        EVENT(ThreadCreate, team, 5);
        EVENT(ThreadWait, team, 5);
        EVENT(OmpFork, 2);
        EVENT(OmpAcquireLock, 1, 2);
        EVENT(OmpReleaseLock, 1, 2);
        EVENT(OmpTaskCreate, 9);
        EVENT(OmpTaskSwitch, 9);
        EVENT(OmpTaskComplete, 9);
        EVENT(OmpJoin);
    }

    void worker() {
        EVENT(ThreadBegin, team, 5);
        EVENT(ThreadTeamBegin, team);
        EVENT(Enter, parallel);
        EVENT(ThreadAcquireLock, OTF2_PARADIGM_OPENMP, 3, 4);
        EVENT(ThreadReleaseLock, OTF2_PARADIGM_OPENMP, 3, 4);
        EVENT(ThreadTaskSwitch, team, 0, 1);
        EVENT(ThreadTaskComplete, team, 0, 1);
        EVENT(Leave, parallel);
        EVENT(ThreadTeamEnd, team);
        EVENT(ThreadEnd, team, 5);
    }

    void remote_memory(std::uint32_t rank) {
        EVENT(RmaWinCreate, 0);
        EVENT(RmaWinCreate, 1);
        EVENT(RmaCollectiveBegin);
        EVENT(RmaCollectiveEnd, OTF2_COLLECTIVE_OP_BARRIER, OTF2_RMA_SYNC_LEVEL_PROCESS, 1, none, 1, 2);
        EVENT(RmaGroupSync, OTF2_RMA_SYNC_LEVEL_MEMORY, 1, 3);
        EVENT(RmaRequestLock, 0, rank, 6, OTF2_LOCK_SHARED);
        EVENT(RmaTryLock, 0, rank, 6, OTF2_LOCK_EXCLUSIVE);
        EVENT(RmaAcquireLock, 0, rank, 6, OTF2_LOCK_SHARED);
        check(OTF2_AttributeList_AddUint32(list_, bytes, 17));
        EVENT(RmaPut, 0, 0, 4096, 77);
        EVENT(RmaGet, 1, 0, 512, 78);
        EVENT(RmaAtomic, 1, 0, OTF2_RMA_ATOMIC_TYPE_SWAP, 8, 4, 79);
        EVENT(RmaOpTest, 0, 77);
        EVENT(RmaOpCompleteBlocking, 1, 78);
        EVENT(RmaOpCompleteNonBlocking, 0, 77);
        EVENT(RmaOpCompleteRemote, 1, 79);
        EVENT(RmaSync, 0, 0, OTF2_RMA_SYNC_TYPE_NOTIFY_OUT);
        EVENT(RmaWaitChange, 1);
        EVENT(RmaReleaseLock, 0, rank, 6);
        EVENT(RmaWinDestroy, 1);
    }

    void files() {
        EVENT(IoCreateHandle, 1, OTF2_IO_ACCESS_MODE_READ_WRITE, OTF2_IO_CREATION_FLAG_CREATE,
              OTF2_IO_STATUS_FLAG_SYNC);
        EVENT(IoDuplicateHandle, 1, 2, OTF2_IO_STATUS_FLAG_APPEND);
        EVENT(IoChangeStatusFlags, 2, OTF2_IO_STATUS_FLAG_NONE);
        EVENT(IoSeek, 2, -16, OTF2_IO_SEEK_FROM_END, 84);
        EVENT(IoTryLock, 1, OTF2_LOCK_SHARED);
        EVENT(IoAcquireLock, 1, OTF2_LOCK_EXCLUSIVE);
        EVENT(IoOperationBegin, 2, OTF2_IO_OPERATION_MODE_WRITE, OTF2_IO_OPERATION_FLAG_NON_BLOCKING, 16, 1);
        EVENT(IoOperationIssued, 2, 1);
        EVENT(IoOperationTest, 2, 1);
        EVENT(IoOperationComplete, 2, 12, 1);
        EVENT(IoOperationCancelled, 0, 2);
        EVENT(IoReleaseLock, 1, OTF2_LOCK_EXCLUSIVE);
        EVENT(IoDestroyHandle, 2);
        EVENT(IoDeleteFile, 0, 1);
    }

    // Contexts 1 and 2 differ only in their line.
    void samples() {
        EVENT(CallingContextEnter, 0, 1);
        EVENT(CallingContextEnter, 2, 2);
        EVENT(CallingContextSample, 1, 1, 0);
        EVENT(CallingContextEnter, 3, 2);
        EVENT(CallingContextLeave, 3);
        EVENT(CallingContextLeave, 1);
        EVENT(CallingContextLeave, 0);
    }

    void define_places() {
        DEFINE(Paradigm, OTF2_PARADIGM_MPI, text("MPI"), OTF2_PARADIGM_CLASS_PROCESS);
        DEFINE(ParadigmProperty, OTF2_PARADIGM_MPI, OTF2_PARADIGM_PROPERTY_RMA_ONLY, OTF2_TYPE_UINT8, {.uint8 = 0});
        DEFINE(SystemTreeNode, 0, text("cluster"), text("machine"), none);
        DEFINE(SystemTreeNode, 1, text("r1"), text("rack"), 0);
        DEFINE(SystemTreeNode, 2, text("n" + std::to_string(line_)), text("node"), 1);
        DEFINE(SystemTreeNodeDomain, 2, OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY);
        DEFINE(SystemTreeNodeProperty, 1, text("watts"), OTF2_TYPE_DOUBLE, {.float64 = 2.5});
        const std::array types{OTF2_LOCATION_TYPE_CPU_THREAD, OTF2_LOCATION_TYPE_CPU_THREAD,
                               OTF2_LOCATION_TYPE_ACCELERATOR_STREAM, OTF2_LOCATION_TYPE_METRIC};
        for (std::uint32_t rank = 0; rank < ranks_; ++rank) {
            DEFINE(LocationGroup, 2 * rank, text("rank " + std::to_string(rank)), OTF2_LOCATION_GROUP_TYPE_PROCESS, 2,
                   none);
            DEFINE(LocationGroup, 2 * rank + 1, text("gpu"), OTF2_LOCATION_GROUP_TYPE_ACCELERATOR, 2, 2 * rank);
            for (std::uint32_t thread = 0; thread < types.size(); ++thread) {
                const OTF2_LocationRef id = location(rank, thread);
                DEFINE(Location, id, text("t" + std::to_string(thread)), types.at(thread), counts_[id],
                       2 * rank + (thread == 2 ? 1 : 0));
            }
        }
        DEFINE(LocationGroupProperty, 1, text("cores"), OTF2_TYPE_INT16, {.int16 = -8});
        DEFINE(LocationProperty, location(0, 2), text("host"), OTF2_TYPE_LOCATION, {.locationRef = location(0, 1)});
    }

    void define_code() {
        const auto region = [&](Region id, const char* name, OTF2_RegionRole role, OTF2_Paradigm paradigm,
                                const char* file) {
            DEFINE(Region, id, text(name), text(std::string("_") + name), text("about"), role, paradigm,
                   OTF2_REGION_FLAG_PHASE, text(file), line_ + id, line_ + id + 5);
        };
        region(program, "main", OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_COMPILER, "a.c");
        region(parallel, "!$omp parallel", OTF2_REGION_ROLE_PARALLEL, OTF2_PARADIGM_OPENMP, "a.c");
        region(helper, "helper", OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_COMPILER, "a.c");
        region(other_helper, "helper", OTF2_REGION_ROLE_LOOP, OTF2_PARADIGM_USER, "b.c");
        region(barrier, "MPI_Barrier", OTF2_REGION_ROLE_BARRIER, OTF2_PARADIGM_MPI, "MPI");
        DEFINE(Parameter, 0, text("mode"), OTF2_PARAMETER_TYPE_STRING);
        DEFINE(Parameter, 1, text("step"), OTF2_PARAMETER_TYPE_INT64);
        DEFINE(Parameter, 2, text("step"), OTF2_PARAMETER_TYPE_UINT64);
        DEFINE(Attribute, small, text("small"), text("a byte"), OTF2_TYPE_INT8);
        DEFINE(Attribute, where, text("where"), 0, OTF2_TYPE_SOURCE_CODE_LOCATION);
        DEFINE(Attribute, bytes, text("bytes"), 0, OTF2_TYPE_UINT32);
        DEFINE(Attribute, ratio, text("small"), 0, OTF2_TYPE_FLOAT);
        DEFINE(Attribute, owner, text("owner"), 0, OTF2_TYPE_LOCATION);
        DEFINE(Attribute, note, text("region"), text("JSON"), OTF2_TYPE_STRING);
        DEFINE(Callsite, 0, text("a.c"), 3, helper, program);
        DEFINE(Callpath, 0, none, program);
        DEFINE(Callpath, 1, 0, other_helper);
        DEFINE(CallpathParameter, 1, 1, OTF2_TYPE_INT64, {.int64 = -4});
        DEFINE(SourceCodeLocation, 0, text("a.c"), line_);
        DEFINE(SourceCodeLocation, 1, text("a.c"), line_ + 1);
        DEFINE(CallingContext, 0, program, none, none);
        DEFINE(CallingContext, 1, helper, 0, 0);
        DEFINE(CallingContext, 2, helper, 1, 0);
        DEFINE(CallingContext, 3, other_helper, 1, 2);
        DEFINE(CallingContextProperty, 2, text("inlined"), OTF2_TYPE_REGION, {.regionRef = other_helper});
        DEFINE(InterruptGenerator, 0, text("timer"), OTF2_INTERRUPT_GENERATOR_MODE_TIME, OTF2_BASE_DECIMAL, -6, 100);
    }

    void define_groups() {
        const auto group = [&](OTF2_GroupRef id, OTF2_GroupType type, OTF2_Paradigm paradigm,
                               const std::vector<std::uint64_t>& members) {
            DEFINE(Group, id, text("g" + std::to_string(id)), type, paradigm, 0,
                   static_cast<std::uint32_t>(members.size()), members.data());
        };
        std::vector<std::uint64_t> processes;
        std::vector<std::uint64_t> threads;
        for (std::uint32_t rank = 0; rank < ranks_; ++rank) {
            processes.push_back(location(rank, 0));
            threads.insert(threads.end(), {location(rank, 1), location(rank, 0)});
        }
        std::vector<std::uint64_t> ranks(ranks_);
        std::iota(ranks.begin(), ranks.end(), 0);
        group(0, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI, processes);
        group(1, OTF2_GROUP_TYPE_COMM_SELF, OTF2_PARADIGM_MPI, {});
        group(2, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI, ranks);
        group(3, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI, {ranks.rbegin(), ranks.rend()});
        group(4, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_OPENMP, threads);
        group(5, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_OPENMP, {1, 0});
        group(6, OTF2_GROUP_TYPE_REGIONS, OTF2_PARADIGM_UNKNOWN, {other_helper, parallel});
        group(7, OTF2_GROUP_TYPE_LOCATIONS, OTF2_PARADIGM_UNKNOWN, {location(0, 2)});
        DEFINE(Comm, self, text("MPI_COMM_SELF"), 1, none, 0);
        DEFINE(Comm, world, text("MPI_COMM_WORLD"), 2, none, 0);
        DEFINE(Comm, reversed, text("back"), 3, world, OTF2_COMM_FLAG_CREATE_DESTROY_EVENTS);
        DEFINE(Comm, team, text("team"), 5, none, 0);
        DEFINE(InterComm, team + 1, text("bridge"), 2, 3, world, 0);
        DEFINE(RmaWin, 0, text("win"), world, OTF2_RMA_WIN_FLAG_CREATE_DESTROY_EVENTS);
        DEFINE(RmaWin, 1, text("win"), reversed, 0);
        const std::array<std::uint32_t, 2> dimensions{0, 1};
        DEFINE(CartDimension, 0, text("x"), ranks_, OTF2_CART_PERIODIC_TRUE);
        DEFINE(CartDimension, 1, text("y"), 2, OTF2_CART_PERIODIC_FALSE);
        DEFINE(CartTopology, 0, text("grid"), reversed, 2, dimensions.data());
        DEFINE(CartCoordinate, 0, 0, 2, dimensions.data());
    }

    void define_metrics() {
        const auto member = [&](OTF2_MetricMemberRef id, const char* name, OTF2_Base base, std::int64_t exponent) {
            DEFINE(MetricMember, id, text(name), text("about"), OTF2_METRIC_TYPE_PAPI, OTF2_METRIC_ACCUMULATED_START,
                   OTF2_TYPE_INT64, base, exponent, text("#"));
        };
        member(0, "cycles", OTF2_BASE_DECIMAL, 0);
        member(1, "memory", OTF2_BASE_BINARY, 10);
        member(2, "power", OTF2_BASE_DECIMAL, -3);
        const std::array<OTF2_MetricMemberRef, 3> members{0, 1, 2};
        DEFINE(MetricClass, both, 2, members.data(), OTF2_METRIC_SYNCHRONOUS, OTF2_RECORDER_KIND_CPU);
        DEFINE(MetricClass, cycles_alone, 1, members.data(), OTF2_METRIC_ASYNCHRONOUS, OTF2_RECORDER_KIND_CPU);
        DEFINE(MetricClass, power, 1, &members[2], OTF2_METRIC_ASYNCHRONOUS, OTF2_RECORDER_KIND_ABSTRACT);
        for (std::uint32_t rank = 0; rank < ranks_; ++rank) {
            DEFINE(MetricInstance, node_power + rank, power, location(rank, 3), OTF2_SCOPE_SYSTEM_TREE_NODE, 2);
            DEFINE(MetricClassRecorder, both, location(rank, 0));
        }
    }

    void define_files() {
        const OTF2_IoParadigmProperty property = OTF2_IO_PARADIGM_PROPERTY_VERSION;
        const OTF2_Type type = OTF2_TYPE_STRING;
        const OTF2_AttributeValue version{.stringRef = text("2008")};
        DEFINE(IoParadigm, 0, text("POSIX"), text("POSIX I/O"), OTF2_IO_PARADIGM_CLASS_SERIAL, OTF2_IO_PARADIGM_FLAG_OS,
               1, &property, &type, &version);
        DEFINE(IoDirectory, 0, text("/scratch"), 0);
        DEFINE(IoRegularFile, 1, text("/scratch/out"), 2);
        DEFINE(IoFileProperty, 1, text("system"), OTF2_TYPE_STRING, {.stringRef = text("lustre")});
        DEFINE(IoHandle, 0, text("stdout"), none, 0, OTF2_IO_HANDLE_FLAG_PRE_CREATED, none, none);
        DEFINE(IoPreCreatedHandleState, 0, OTF2_IO_ACCESS_MODE_WRITE_ONLY, OTF2_IO_STATUS_FLAG_APPEND);
        DEFINE(IoHandle, 1, text("out"), 1, 0, OTF2_IO_HANDLE_FLAG_NONE, self, none);
        DEFINE(IoHandle, 2, text("out"), 1, 0, OTF2_IO_HANDLE_FLAG_NONE, self, 1);
    }

    OTF2_Archive* archive_;
    OTF2_GlobalDefWriter* definitions_;
    std::uint32_t ranks_;
    std::uint32_t line_;
    std::map<std::string, OTF2_StringRef> strings_;
    std::map<OTF2_LocationRef, std::uint64_t> counts_;
    OTF2_EvtWriter* events_ = nullptr;
    OTF2_AttributeList* list_ = nullptr;
    OTF2_TimeStamp tick_ = 0;
};

}  // namespace

int main(int count, char** arguments) {
    if (count != 4) {
        return 2;
    }
    const OTF2_FlushCallbacks flushing{.otf2_pre_flush = [](void*, OTF2_FileType, OTF2_LocationRef, void*,
                                                            bool) -> OTF2_FlushType { return OTF2_FLUSH; },
                                       .otf2_post_flush = nullptr};
    OTF2_Archive* archive = OTF2_Archive_Open(arguments[1], "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                                              OTF2_CHUNK_SIZE_MIN, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    check(OTF2_Archive_SetFlushCallbacks(archive, &flushing, nullptr));
    check(OTF2_Archive_SetSerialCollectiveCallbacks(archive));
    check(OTF2_Archive_SetMachineName(archive, "cluster"));
    check(OTF2_Archive_SetDescription(archive, "one of each"));
    check(OTF2_Archive_SetBoolProperty(archive, "OTF2::MPI_COMMUNICATION_COMPLETE", true, false));
    check(OTF2_Archive_OpenEvtFiles(archive));
    check(OTF2_Archive_OpenDefFiles(archive));
    const auto number = [&](int at) { return static_cast<std::uint32_t>(std::strtoul(arguments[at], nullptr, 10)); };
    Writer(archive, number(2), number(3)).write();
    check(OTF2_Archive_Close(archive));
}
