#include <muster/formats/trace/otf2/module/read/event_callbacks.hpp>

#include <muster/formats/trace/otf2/module/read/event_builder.hpp>

namespace muster::formats::otf2 {
namespace {

using trace::Kind;
using Callbacks = OTF2_EvtReaderCallbacks;

template <class Handler, class... Fields>
void on_event(Callbacks* callbacks,
              OTF2_ErrorCode (*set)(Callbacks*, OTF2_CallbackCode (*)(OTF2_LocationRef, OTF2_TimeStamp, std::uint64_t,
                                                                      void*, OTF2_AttributeList*, Fields...)),
              Handler /*handler*/) {
    set(callbacks, [](OTF2_LocationRef, OTF2_TimeStamp tick, std::uint64_t, void* data, OTF2_AttributeList* list,
                      Fields... fields) {
        return guarded([&] {
            EventBuilder& builder = *static_cast<EventBuilder*>(data);
            builder.begin(tick, list);
            Handler()(builder, fields...);
        });
    });
}

struct FieldType {
    std::string_view key;
    /// What it refers to, unless it is a plain number.
    OTF2_Type type = OTF2_TYPE_NONE;

    FieldType(const char* name, OTF2_Type referred = OTF2_TYPE_NONE) : key(name), type(referred) {}
};

// A field that is undefined gives no attribute.
template <class Number>
void add_field(EventBuilder& builder, const FieldType& field, Number value) {
    if constexpr (std::is_signed_v<Number>) {
        if (value != OTF2_UNDEFINED_INT64) {
            builder.field(field.key, value);
        }
    } else if (value != std::numeric_limits<Number>::max()) {
        field.type == OTF2_TYPE_NONE ? builder.field(field.key, std::uint64_t{value})
                                     : builder.reference(field.key, field.type, value);
    }
}

template <class... Numbers>
void add_instant(EventBuilder& builder, std::string_view record,
                 const std::array<FieldType, sizeof...(Numbers)>& fields, Numbers... values) {
    [[maybe_unused]] std::size_t index = 0;
    (add_field(builder, fields[index++], values), ...);
    builder.instant(record);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define ON(Record, ...) on_event(callbacks, OTF2_EvtReaderCallbacks_Set##Record##Callback, __VA_ARGS__)
#define INSTANT(Record, ...) \
    ON(Record, [](EventBuilder& to, auto... values) { add_instant(to, #Record, {__VA_ARGS__}, values...); })
// NOLINTEND(bugprone-macro-parentheses)

const FieldType rma_window("window", OTF2_TYPE_RMA_WIN);
const FieldType io_handle("handle", OTF2_TYPE_IO_HANDLE);
const FieldType team("team", OTF2_TYPE_COMM);
const FieldType contingent("contingent", OTF2_TYPE_COMM);
const FieldType stack("stack", OTF2_TYPE_CALLING_CONTEXT);

void listen_for_states(Callbacks* callbacks) {
    ON(Enter, [](EventBuilder& to, auto region) { to.state(Kind::enter, region); });
    ON(Leave, [](EventBuilder& to, auto region) { to.state(Kind::leave, region); });
    ON(CallingContextEnter, [](EventBuilder& to, auto context, auto distance) {
        add_field(to, stack, context);
        add_field(to, "unwindDistance", distance);
        to.context_state(Kind::enter, context);
    });
    ON(CallingContextLeave, [](EventBuilder& to, auto context) { to.context_state(Kind::leave, context); });
    INSTANT(CallingContextSample, stack, "unwindDistance", FieldType("generator", OTF2_TYPE_INTERRUPT_GENERATOR));
}

void listen_for_values(Callbacks* callbacks) {
    ON(Metric,
       [](EventBuilder& to, auto id, auto count, auto types, auto values) { to.metric(id, {types, count}, values); });
    ON(ParameterInt, [](EventBuilder& to, auto id, auto value) { to.parameter(id, value); });
    ON(ParameterUnsignedInt, [](EventBuilder& to, auto id, auto value) { to.parameter(id, value); });
    ON(ParameterString, [](EventBuilder& to, auto id, auto string) {
        to.job().is_own() && id == stand_in_parameter ? to.stand_in(string)
                                                      : to.parameter(id, to.job().globals().text(string));
    });
}

void listen_for_mpi(Callbacks* callbacks) {
    constexpr auto send = [](EventBuilder& to, auto... fields) { to.message(Kind::send, fields...); };
    constexpr auto receive = [](EventBuilder& to, auto... fields) { to.message(Kind::recv, fields...); };
    constexpr auto collective = [](EventBuilder& to, auto... fields) { to.collective_end(fields...); };
    ON(MpiSend, send);
    ON(MpiIsend, send);
    ON(MpiRecv, receive);
    ON(MpiIrecv, receive);
    ON(MpiCollectiveBegin, [](EventBuilder& to) { to.collective_begin(); });
    ON(MpiCollectiveEnd, collective);
    ON(NonBlockingCollectiveComplete, collective);
    INSTANT(MpiIsendComplete, "request");
    INSTANT(MpiIrecvRequest, "request");
    INSTANT(MpiRequestTest, "request");
    INSTANT(MpiRequestCancelled, "request");
    INSTANT(NonBlockingCollectiveRequest, "request");
    INSTANT(CommCreate, FieldType("comm", OTF2_TYPE_COMM));
    INSTANT(CommDestroy, FieldType("comm", OTF2_TYPE_COMM));
}

void listen_for_program(Callbacks* callbacks) {
    ON(Unknown, [](EventBuilder& to) { to.unknown_record(); });
    ON(BufferFlush, [](EventBuilder& to, auto stop) {
        to.field("stop_ns", to.job().time_of(stop));
        to.instant("BufferFlush");
    });
    ON(ProgramBegin, [](EventBuilder& to, auto name, std::uint32_t count, auto arguments) {
        add_field(to, {"program", OTF2_TYPE_STRING}, name);
        for (std::uint32_t index = 0; index < count; ++index) {
            to.reference(fmt::format("argument{}", index + 1), OTF2_TYPE_STRING, arguments[index]);
        }
        to.instant("ProgramBegin");
    });
    INSTANT(ProgramEnd, "exitStatus");
    INSTANT(MeasurementOnOff, "mode");
}

void listen_for_threads(Callbacks* callbacks) {
    INSTANT(OmpFork, "threads");
    INSTANT(OmpJoin);
    INSTANT(OmpAcquireLock, "lock", "order");
    INSTANT(OmpReleaseLock, "lock", "order");
    INSTANT(OmpTaskCreate, "task");
    INSTANT(OmpTaskSwitch, "task");
    INSTANT(OmpTaskComplete, "task");
    INSTANT(ThreadFork, "model", "threads");
    INSTANT(ThreadJoin, "model");
    INSTANT(ThreadTeamBegin, team);
    INSTANT(ThreadTeamEnd, team);
    INSTANT(ThreadAcquireLock, "model", "lock", "order");
    INSTANT(ThreadReleaseLock, "model", "lock", "order");
    INSTANT(ThreadTaskCreate, team, "creator", "generation");
    INSTANT(ThreadTaskSwitch, team, "creator", "generation");
    INSTANT(ThreadTaskComplete, team, "creator", "generation");
    INSTANT(ThreadCreate, contingent, "sequenceCount");
    INSTANT(ThreadBegin, contingent, "sequenceCount");
    INSTANT(ThreadWait, contingent, "sequenceCount");
    INSTANT(ThreadEnd, contingent, "sequenceCount");
}

void listen_for_remote_memory(Callbacks* callbacks) {
    INSTANT(RmaWinCreate, rma_window);
    INSTANT(RmaWinDestroy, rma_window);
    INSTANT(RmaCollectiveBegin);
    INSTANT(RmaCollectiveEnd, "operation", "syncLevel", rma_window, "root", "sent", "received");
    INSTANT(RmaGroupSync, "syncLevel", rma_window, FieldType("group", OTF2_TYPE_GROUP));
    INSTANT(RmaRequestLock, rma_window, "remote", "lock", "lockType");
    INSTANT(RmaAcquireLock, rma_window, "remote", "lock", "lockType");
    INSTANT(RmaTryLock, rma_window, "remote", "lock", "lockType");
    INSTANT(RmaReleaseLock, rma_window, "remote", "lock");
    INSTANT(RmaSync, rma_window, "remote", "syncType");
    INSTANT(RmaWaitChange, rma_window);
    INSTANT(RmaPut, rma_window, "remote", "bytes", "matching");
    INSTANT(RmaGet, rma_window, "remote", "bytes", "matching");
    INSTANT(RmaAtomic, rma_window, "remote", "type", "sent", "received", "matching");
    INSTANT(RmaOpCompleteBlocking, rma_window, "matching");
    INSTANT(RmaOpCompleteNonBlocking, rma_window, "matching");
    INSTANT(RmaOpTest, rma_window, "matching");
    INSTANT(RmaOpCompleteRemote, rma_window, "matching");
}

void listen_for_files(Callbacks* callbacks) {
    INSTANT(IoCreateHandle, io_handle, "mode", "creationFlags", "statusFlags");
    INSTANT(IoDestroyHandle, io_handle);
    INSTANT(IoDuplicateHandle, io_handle, FieldType("newHandle", OTF2_TYPE_IO_HANDLE), "statusFlags");
    INSTANT(IoSeek, io_handle, "offsetRequest", "whence", "offsetResult");
    INSTANT(IoChangeStatusFlags, io_handle, "statusFlags");
    INSTANT(IoDeleteFile, "paradigm", FieldType("file", OTF2_TYPE_IO_FILE));
    INSTANT(IoOperationBegin, io_handle, "mode", "flags", "bytes", "matching");
    INSTANT(IoOperationTest, io_handle, "matching");
    INSTANT(IoOperationIssued, io_handle, "matching");
    INSTANT(IoOperationComplete, io_handle, "bytes", "matching");
    INSTANT(IoOperationCancelled, io_handle, "matching");
    INSTANT(IoAcquireLock, io_handle, "lockType");
    INSTANT(IoReleaseLock, io_handle, "lockType");
    INSTANT(IoTryLock, io_handle, "lockType");
}

#undef INSTANT
#undef ON

}  // namespace

const OTF2_EvtReaderCallbacks* event_callbacks() {
    static const auto callbacks = [] {
        Owned<Callbacks, OTF2_EvtReaderCallbacks_Delete> all(OTF2_EvtReaderCallbacks_New());
        for (const auto listen : {listen_for_states, listen_for_values, listen_for_mpi, listen_for_program,
                                  listen_for_threads, listen_for_remote_memory, listen_for_files}) {
            listen(all.get());
        }
        return all;
    }();
    return callbacks.get();
}

}  // namespace muster::formats::otf2
