#pragma once

// The records that are instants with their fields as attributes. The reader and the writer both go by this table.

#include <muster/formats/trace/otf2/module/space.hpp>

namespace muster::formats::otf2 {

/// A field of a record, as an event's attribute.
struct FieldType {
    std::string_view key;
    Space space;

    constexpr FieldType(const char* name, Space referred = Space::plain) : key(name), space(referred) {}
};

namespace fields {
constexpr FieldType comm("comm", Space::comm);
constexpr FieldType contingent("contingent", Space::comm);
constexpr FieldType file("file", Space::file);
constexpr FieldType generator("generator", Space::generator);
constexpr FieldType group("group", Space::group);
constexpr FieldType handle("handle", Space::handle);
constexpr FieldType io_paradigm("paradigm", Space::io_paradigm);
constexpr FieldType new_handle("newHandle", Space::handle);
constexpr FieldType region("region", Space::region);
constexpr FieldType stack("stack", Space::context);
constexpr FieldType team("team", Space::comm);
constexpr FieldType unwind_distance("unwindDistance");
constexpr FieldType window("window", Space::window);
}  // namespace fields

/// What a field holds if it is undefined. Such a field gives no attribute.
template <class Number>
constexpr Number undefined_field =
    std::is_signed_v<Number> ? std::numeric_limits<Number>::min() : std::numeric_limits<Number>::max();
static_assert(undefined_field<std::int64_t> == OTF2_UNDEFINED_INT64);

/// Calls `X` with the name of each such record, and its fields in libotf2's order.
#define MUSTER_OTF2_INSTANTS(X)                                                               \
    X(CallingContextSample, fields::stack, fields::unwind_distance, fields::generator)        \
    X(MpiIsendComplete, "request")                                                            \
    X(MpiIrecvRequest, "request")                                                             \
    X(MpiRequestTest, "request")                                                              \
    X(MpiRequestCancelled, "request")                                                         \
    X(NonBlockingCollectiveRequest, "request")                                                \
    X(CommCreate, fields::comm)                                                               \
    X(CommDestroy, fields::comm)                                                              \
    X(ProgramEnd, "exitStatus")                                                               \
    X(MeasurementOnOff, "mode")                                                               \
    X(OmpFork, "threads")                                                                     \
    X(OmpJoin)                                                                                \
    X(OmpAcquireLock, "lock", "order")                                                        \
    X(OmpReleaseLock, "lock", "order")                                                        \
    X(OmpTaskCreate, "task")                                                                  \
    X(OmpTaskSwitch, "task")                                                                  \
    X(OmpTaskComplete, "task")                                                                \
    X(ThreadFork, "model", "threads")                                                         \
    X(ThreadJoin, "model")                                                                    \
    X(ThreadTeamBegin, fields::team)                                                          \
    X(ThreadTeamEnd, fields::team)                                                            \
    X(ThreadAcquireLock, "model", "lock", "order")                                            \
    X(ThreadReleaseLock, "model", "lock", "order")                                            \
    X(ThreadTaskCreate, fields::team, "creator", "generation")                                \
    X(ThreadTaskSwitch, fields::team, "creator", "generation")                                \
    X(ThreadTaskComplete, fields::team, "creator", "generation")                              \
    X(ThreadCreate, fields::contingent, "sequenceCount")                                      \
    X(ThreadBegin, fields::contingent, "sequenceCount")                                       \
    X(ThreadWait, fields::contingent, "sequenceCount")                                        \
    X(ThreadEnd, fields::contingent, "sequenceCount")                                         \
    X(RmaWinCreate, fields::window)                                                           \
    X(RmaWinDestroy, fields::window)                                                          \
    X(RmaCollectiveBegin)                                                                     \
    X(RmaCollectiveEnd, "operation", "syncLevel", fields::window, "root", "sent", "received") \
    X(RmaGroupSync, "syncLevel", fields::window, fields::group)                               \
    X(RmaRequestLock, fields::window, "remote", "lock", "lockType")                           \
    X(RmaAcquireLock, fields::window, "remote", "lock", "lockType")                           \
    X(RmaTryLock, fields::window, "remote", "lock", "lockType")                               \
    X(RmaReleaseLock, fields::window, "remote", "lock")                                       \
    X(RmaSync, fields::window, "remote", "syncType")                                          \
    X(RmaWaitChange, fields::window)                                                          \
    X(RmaPut, fields::window, "remote", "bytes", "matching")                                  \
    X(RmaGet, fields::window, "remote", "bytes", "matching")                                  \
    X(RmaAtomic, fields::window, "remote", "type", "sent", "received", "matching")            \
    X(RmaOpCompleteBlocking, fields::window, "matching")                                      \
    X(RmaOpCompleteNonBlocking, fields::window, "matching")                                   \
    X(RmaOpTest, fields::window, "matching")                                                  \
    X(RmaOpCompleteRemote, fields::window, "matching")                                        \
    X(IoCreateHandle, fields::handle, "mode", "creationFlags", "statusFlags")                 \
    X(IoDestroyHandle, fields::handle)                                                        \
    X(IoDuplicateHandle, fields::handle, fields::new_handle, "statusFlags")                   \
    X(IoSeek, fields::handle, "offsetRequest", "whence", "offsetResult")                      \
    X(IoChangeStatusFlags, fields::handle, "statusFlags")                                     \
    X(IoDeleteFile, fields::io_paradigm, fields::file)                                        \
    X(IoOperationBegin, fields::handle, "mode", "flags", "bytes", "matching")                 \
    X(IoOperationTest, fields::handle, "matching")                                            \
    X(IoOperationIssued, fields::handle, "matching")                                          \
    X(IoOperationComplete, fields::handle, "bytes", "matching")                               \
    X(IoOperationCancelled, fields::handle, "matching")                                       \
    X(IoAcquireLock, fields::handle, "lockType")                                              \
    X(IoReleaseLock, fields::handle, "lockType")                                              \
    X(IoTryLock, fields::handle, "lockType")

}  // namespace muster::formats::otf2
