#pragma once

#include <muster/trace/open_states.hpp>
#include <muster/trace/stream.hpp>
#include <muster/trace/summary.hpp>

#include <deque>

namespace muster::mpi {

/// A cut in the total order, just after all events of this time and location.
struct Cut {
    trace::Time time = trace::earliest_time;
    /// `Location::key` plus 1, so that a cut can lie before everything.
    std::uint64_t location = 0;

    auto operator<=>(const Cut&) const = default;

    [[nodiscard]] static constexpr Cut past_everything() { return {trace::latest_time, UINT64_MAX}; }
};

/// One process's events that have been read and not yet given away.
class Backlog {
public:
    Backlog(const Context& context, trace::StreamPointer stream) : context_(&context), stream_(std::move(stream)) {}

    /// Reads until it holds so many bytes. Returns a cut before which no event is still to come, unless it ties with
    /// the last one here.
    [[nodiscard]] Cut fill(std::size_t bytes);
    /// The place of one event in each `spacing` bytes of those up to `through`.
    [[nodiscard]] std::vector<Cut> sample(const Cut& through, std::size_t spacing);
    /// Removes the events up to `through`. They stay valid until the next `fill`.
    [[nodiscard]] std::vector<trace::Segment> take(const Cut& through);
    /// This process's part of a checkpoint after the events that have been taken.
    [[nodiscard]] trace::Slice checkpoint() const;

private:
    struct Held {
        trace::SlicePointer slice;
        /// What is left of each run.
        std::vector<trace::Segment> segments;
        std::size_t events;
    };

    const Context* context_;
    trace::StreamPointer stream_;
    std::deque<Held> held_;
    Cut last_;
    std::size_t until_sample_ = 0;
    trace::OpenStates open_;
    Quota quota_ = trace::quota_for_listing(*context_);
    std::unordered_map<trace::Location, trace::Time, trace::LocationHash> last_times_;
};

}  // namespace muster::mpi
