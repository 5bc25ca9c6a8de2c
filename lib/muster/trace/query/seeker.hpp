#pragma once

#include <muster/trace/merge/parts.hpp>
#include <muster/trace/open_states.hpp>
#include <muster/trace/query/search.hpp>

#include <memory>

namespace muster::trace {

/// In a scratch file, with the same ids.
[[nodiscard]] Trace native_copy(const Trace& trace);

/// A stream that is read on the calling thread, and only as far as a time.
class SliceScan {
public:
    SliceScan(StreamPointer stream, Time last) : stream_(std::move(stream)), last_(last) {}

    /// A slice that is not empty, and may hold events outside the window; null at the end.
    [[nodiscard]] SlicePointer next();

private:
    StreamPointer stream_;
    Time last_;
};

/// Of these ranks' events; all times if the trace has no summary.
[[nodiscard]] MUSTER_INTERNAL Extent extent_of(const Trace& trace, const RankSet& ranks = {});

[[nodiscard]] SliceScan scan_window(Seeker& seeker, Window window);

/// The states that these ranks have open after all their events up to `time`.
[[nodiscard]] OpenStates open_after(Seeker& seeker, Time time, const RankSet& ranks);

/// A time from which to the window's end there are some of its events, but not many more than `events`; or the
/// window's start.
[[nodiscard]] Time step_back(Seeker& seeker, const Window& window, std::uint64_t events);

}  // namespace muster::trace
