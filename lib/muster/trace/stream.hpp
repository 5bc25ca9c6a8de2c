#pragma once

#include <muster/base/threads/parallel.hpp>
#include <muster/trace/slice.hpp>

#include <functional>
#include <memory>

namespace muster::trace {

/// Makes a slice, which may be empty. Call it once, on any thread.
using SliceTask = std::function<SlicePointer()>;

/// Events in the total order, a grouped slice at a time: all of one slice come before all of the next.
/// Use each stream from one thread at a time.
class MUSTER_API Stream {
public:
    virtual ~Stream() = default;

    /// An empty task at a clean end. Damage throws, here or in the task; it is never reported as the end.
    [[nodiscard]] virtual SliceTask next() = 0;
    /// About how much memory a slice takes.
    [[nodiscard]] virtual std::size_t slice_bytes() const = 0;
};

using StreamPointer = std::unique_ptr<Stream>;

/// What a slice is reckoned to take for each event, where nothing better is known.
constexpr std::size_t typical_event_bytes = 32;

/// Where a stream's events go: a writer of some format, a printer, a sum.
class MUSTER_API Sink {
public:
    virtual ~Sink() = default;

    /// Does what it can for a slice that is not empty, on any thread and beside other slices. The result is called
    /// in the order of the slices.
    [[nodiscard]] virtual Commit prepare(SlicePointer slice) = 0;
    /// After the last commit.
    virtual void finish() = 0;
};

/// For a slice that has been made already.
[[nodiscard]] MUSTER_API SliceTask ready(SlicePointer slice);

/// Lets `change` edit each slice, within its task. The result must keep the stream's order.
[[nodiscard]] MUSTER_API StreamPointer transform(StreamPointer stream, std::function<void(Slice&)> change);

/// Passes all of `stream` to `sink`, on all threads, and finishes the sink. `events`, if known, scales the progress.
/// Returns how many there were.
MUSTER_API std::uint64_t pump(const Context& context, Stream& stream, Sink& sink, std::uint64_t events = 0);

/// Calls `visit` for each slice that is not empty, in order, while other threads make the next ones.
MUSTER_API void for_each_slice(const Context& context, Stream& stream, const std::function<void(const Slice&)>& visit,
                               std::uint64_t events = 0);

}  // namespace muster::trace
