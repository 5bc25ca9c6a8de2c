#pragma once

#include <muster/trace/open_states.hpp>
#include <muster/trace/trace.hpp>

#include <memory>

namespace muster::trace {

/// In a scratch file, with the same ids.
[[nodiscard]] std::unique_ptr<const Trace> native_copy(const Trace& trace);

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

/// Reads windows of a trace, again and again. A trace that would have to be read from its start each time is copied
/// to a native scratch file when the second window is asked for. From one thread at a time.
class MUSTER_API Seeker {
public:
    /// `trace` must outlive the seeker, and the seeker its scans.
    explicit Seeker(const Trace& trace) : trace_(&trace) {}

    [[nodiscard]] const Trace& trace() const { return *trace_; }
    /// Of these ranks' events; all times if the trace has no summary.
    [[nodiscard]] Extent extent(const RankSet& ranks = {}) const;

    [[nodiscard]] SliceScan scan(Window window);
    /// The states that these ranks have open after all their events up to `time`.
    [[nodiscard]] OpenStates open_after(Time time, const RankSet& ranks);
    /// A time from which to the window's end there are some of its events, but not many more than `events`; or the
    /// window's start.
    [[nodiscard]] Time step_back(const Window& window, std::uint64_t events);

private:
    const Trace* trace_;
    bool has_read_ = false;
    std::unique_ptr<const Trace> copy_;
};

}  // namespace muster::trace
