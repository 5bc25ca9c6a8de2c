#include <muster/trace/trace.hpp>

#include <algorithm>

namespace muster::trace {

RankSet::RankSet(std::vector<Interval> intervals) : all_(false) {
    std::ranges::sort(intervals, {}, &Interval::first);
    for (const Interval& interval : intervals) {
        if (!intervals_.empty() && interval.first - 1 <= intervals_.back().last) {
            intervals_.back().last = std::max(intervals_.back().last, interval.last);
        } else {
            intervals_.push_back(interval);
        }
    }
}

bool RankSet::contains(Rank rank) const {
    const auto found = std::ranges::lower_bound(intervals_, rank, {}, &Interval::last);
    return all_ || (found != intervals_.end() && found->first <= rank);
}

}  // namespace muster::trace
