#include <muster/trace/analysis/waits/profiles.hpp>

#include <map>

namespace muster::trace::waits {

Profiles::Checkpoint Profiles::checkpoint_at(LineId id, Time time) {
    if (!places_[id].checkpoints) {
        make_checkpoints(id);
    }
    const PagedVector<Checkpoint>& all = *places_[id].checkpoints;
    const std::size_t guess = places_[id].stretches / least_spacing;
    return all[std::max<std::size_t>(all.count_leading(guess, [&](const Checkpoint& one) { return one.time <= time; }),
                                     1) -
               1];
}

// They lie so far apart that they take less room than the stretches.
void Profiles::make_checkpoints(LineId id) {
    const Line& line = history_->lines[id];
    PagedVector<Checkpoint>& all = places_[id].checkpoints.emplace(history_->pool);
    std::unordered_map<ActivityId, std::int64_t> sums;
    Checkpoint last{.time = line.begin, .stretches = count_before(line, 0, line.begin)};
    all.push_back(last);
    for (std::size_t next = last.stretches + least_spacing; next < line.stretches.size();
         next += std::max(least_spacing, 2 * sums.size())) {
        const Time time = line.stretches[next].start;
        walk_work(id, next, last.time, time, [&](ActivityId activity, std::int64_t spent) { sums[activity] += spent; });
        last = {.time = time, .stretches = next, .first = totals_.size(), .end = totals_.size() + sums.size()};
        for (const auto& [activity, spent] : sums) {
            totals_.push_back({spent, activity});
        }
        all.push_back(last);
    }
}

}  // namespace muster::trace::waits
