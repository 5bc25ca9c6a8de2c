#pragma once

// For sinks that write one event at a time, in formats that cannot hold them all.

#include <muster/base/threads/parallel.hpp>
#include <muster/formats/row/omissions.hpp>
#include <muster/trace/event.hpp>
#include <muster/trace/slice.hpp>

namespace muster::formats {

/// One event of a slice, as a sink sees it.
struct Occurrence {
    trace::Location location;
    trace::Time time;
    trace::Kind kind;
    trace::NameId name;
    const trace::Detail& detail;
    ByteView attributes;
};

/// Sorts `slice` now. The result calls `write` for each of its events, in the total order.
template <class Write>
[[nodiscard]] Commit in_time_order(std::shared_ptr<const trace::Slice> slice, Write write) {
    auto order = std::make_shared<const Buffer<trace::Position>>(time_order(*slice));
    return [slice = std::move(slice), order = std::move(order), write] {
        for (const trace::Position at : *order) {
            const trace::Event& event = slice->events[at.event];
            write(Occurrence{slice->runs[at.run].location, event.time, event.kind(), event.name, slice->detail(event),
                             slice->attributes(event)});
        }
    };
}

/// `Omissions::alter`, for what happened at this place and time.
MUSTER_INTERNAL void alter(Omissions& omissions, const Omissions::Misfit& misfit, trace::Location location,
                           trace::Time time);
inline void alter(Omissions& omissions, const Omissions::Misfit& misfit, const Occurrence& event) {
    alter(omissions, misfit, event.location, event.time);
}
/// For an event whose kind the format lacks.
MUSTER_INTERNAL void leave_out(Omissions& omissions, const Occurrence& event);
/// Counts the name of a message, and its communicator unless that is the world.
MUSTER_INTERNAL void drop_message_details(Omissions& omissions, const trace::Definitions& definitions,
                                          const Occurrence& message);

}  // namespace muster::formats
