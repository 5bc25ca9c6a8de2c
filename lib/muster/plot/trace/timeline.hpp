#pragma once

#include <muster/plot/canvas.hpp>
#include <muster/trace/merge/parts.hpp>
#include <muster/trace/query/filter.hpp>

namespace muster::plot {

struct TimelineOptions {
    /// With a depth, states that lie deeper are drawn as the one around them.
    trace::Filter filter;
    /// If there are more messages than this, none is drawn.
    std::uint64_t most_arrows = 300;
};

/// Locations by time, coloured by the innermost state. It reads the trace twice or more, so that needs a summary.
[[nodiscard]] MUSTER_INTERNAL Figure timeline(const trace::Trace& trace, const TimelineOptions& options,
                                              const Canvas& canvas);

}  // namespace muster::plot
