#pragma once

#include <muster/plot/report/page_data.hpp>
#include <muster/trace/query/search.hpp>

namespace muster::plot {

/// The critical path, with no more detail than a page can hold.
class PathOutline {
public:
    struct Part {
        trace::Location location;
        trace::Time from = 0;
        trace::Time to = 0;
    };

    /// Last first.
    void add(trace::Location location, trace::Time from, trace::Time to);

    std::vector<Part> parts;

private:
    void append(const Part& part);

    /// Shorter parts go to the one that follows them.
    std::uint64_t least_duration_ = 0;
};

/// Takes two passes over the trace.
void add_timeline(PageData& data, const trace::Trace& trace, const trace::Filter& filter, const PathOutline& path);

}  // namespace muster::plot
