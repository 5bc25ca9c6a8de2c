#pragma once

#include <muster/trace/query/filter.hpp>
#include <muster/trace/query/seeker.hpp>

namespace muster::trace {

/// The events that a filter admits, one at a time and in the total order.
class EventScan {
public:
    EventScan(Seeker& seeker, Filter filter);

    /// False at the end.
    [[nodiscard]] bool next(EventRow& row);

private:
    void keep_depth();

    Filter filter_;
    SliceScan slices_;
    OpenStates open_;
    Quota quota_;
    SlicePointer slice_;
    Buffer<Position> order_;
    std::size_t taken_ = 0;
};

}  // namespace muster::trace
