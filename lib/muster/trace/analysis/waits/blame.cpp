#include <muster/trace/analysis/waits/blame.hpp>

#include <muster/base/bytes.hpp>

#include <cmath>
#include <queue>

namespace muster::trace::waits {
namespace {

// By how much one line has spent more on each activity than another.
class Excess {
public:
    explicit Excess(std::size_t activities) : all_(activities), touched_(activities + 1) {}

    void clear() {
        ++round_;
        count_ = 0;
        work = 0;
    }
    // Without branches, since this and `take` are the innermost loop.
    void add(ActivityId activity, std::int64_t time) {
        Entry& entry = all_[activity];
        const bool is_new = entry.round != round_;
        touched_[count_] = activity;
        count_ += static_cast<std::size_t>(is_new);
        entry = {(is_new ? 0 : entry.time) + time, round_};
        work += time;
    }
    /// After all `add`s.
    void take(ActivityId activity, std::int64_t time) {
        all_[activity].time = wrapping_subtract(all_[activity].time, time);
        work -= time;
    }

    /// Drops those that are not above 0, and returns the sum of the others.
    std::int64_t keep_positive() {
        std::int64_t sum = 0;
        std::size_t kept = 0;
        for (const ActivityId activity : activities()) {
            const std::int64_t time = std::max<std::int64_t>(all_[activity].time, 0);
            touched_[kept] = activity;
            kept += static_cast<std::size_t>(time > 0);
            sum += time;
        }
        count_ = kept;
        return sum;
    }
    [[nodiscard]] std::span<const ActivityId> activities() const { return std::span(touched_).first(count_); }
    [[nodiscard]] std::int64_t of(ActivityId activity) const { return all_[activity].time; }

    /// The sum of all that was added, less all that was taken.
    std::int64_t work = 0;

private:
    struct Entry {
        std::int64_t time = 0;
        std::uint64_t round = 0;
    };

    std::vector<Entry> all_;
    std::vector<ActivityId> touched_;
    std::size_t count_ = 0;
    std::uint64_t round_ = 0;
};

// What has been passed on to a line's waits. Each share is spread over a run of them that ends with the next to be
// charged, at some rate for each nanosecond; so only the run's first wait has to be told.
struct Debt {
    std::uint64_t left = 0;
    double rate = 0;
    std::uint64_t runs = 0;
};

std::uint64_t part_of(std::uint64_t whole, double wanted) {
    return wanted >= static_cast<double>(whole) ? whole
                                                : static_cast<std::uint64_t>(std::llround(std::max(wanted, 0.0)));
}

// It takes the waits by their ends, last first. So each has got all that is passed on to it before its turn.
class Blame {
public:
    Blame(History& history, Profiles& profiles, const CountedTime& counted, RankTimes& causes)
        : lines_(&history.lines),
          profiles_(&profiles),
          counted_(&counted),
          excess_(history.activities.size()),
          states_(history.lines.size()) {
        for (LineId id = 0; id < states_.size(); ++id) {
            if (const Line& line = history.lines[id]; line.communicates) {
                states_[id] = {.causes = {causes, line.location.rank}, .left = line.waits.size()};
                enqueue(id);
            }
        }
    }

    void run() {
        for (std::vector<LineId> batch; !queue_.empty(); batch.clear()) {
            for (const Time end = queue_.top().first; !queue_.empty() && queue_.top().first == end; queue_.pop()) {
                batch.push_back(queue_.top().second);
            }
            batch.size() == 1 ? charge(batch.front()) : charge_in_order(batch);
            std::ranges::for_each(batch, [this](LineId id) { enqueue(id); });
        }
    }

private:
    struct State {
        RankTimes::Row causes;
        /// How many of its waits are still to be charged.
        std::size_t left = 0;
        Debt debt;
        /// In a batch: whether its wait is in that, and how many others wait for it.
        bool is_due = false;
        std::size_t waiters = 0;
    };

    [[nodiscard]] Wait next_wait(LineId id) const { return (*lines_)[id].waits[states_[id].left - 1]; }

    void enqueue(LineId id) {
        if (states_[id].left > 0) {
            queue_.emplace(next_wait(id).end, id);
        }
    }

    // Where calls take no time, a whole chain of waits ends at once. Only a wrong trace has a circle of them.
    void charge_in_order(const std::vector<LineId>& batch) {
        for (const LineId id : batch) {
            states_[id].is_due = true;
            ++states_[next_wait(id).partner].waiters;
        }
        for (const bool breaks_circles : {false, true}) {
            for (LineId id : batch) {
                while (states_[id].is_due && (breaks_circles || states_[id].waiters == 0)) {
                    const LineId partner = next_wait(id).partner;
                    states_[id].is_due = false;
                    charge(id);
                    --states_[id = partner].waiters;
                }
            }
        }
    }

    static std::uint64_t take_due(Debt& debt, const Wait& wait) {
        const double due = debt.rate * static_cast<double>(distance(wait.start, wait.end));
        debt.runs -= wait.ending_runs;
        debt.rate = debt.runs > 0 ? debt.rate - wait.ending_rate : 0;
        const std::uint64_t taken = debt.runs > 0 ? part_of(debt.left, due) : debt.left;
        debt.left -= taken;
        return taken;
    }

    void charge(LineId id) {
        const Wait wait = next_wait(id);
        --states_[id].left;
        std::uint64_t cost = (*counted_)((*lines_)[id], wait) + take_due(states_[id].debt, wait);
        if (cost == 0) {
            return;
        }
        excess_.clear();
        profiles_->add_work(wait.partner, wait.since, wait.end,
                            [this](ActivityId activity, std::int64_t time) { excess_.add(activity, time); });
        const std::int64_t partner_waited = wait.end - wait.since - excess_.work;
        profiles_->add_work(id, wait.since, wait.start,
                            [this](ActivityId activity, std::int64_t time) { excess_.take(activity, time); });
        // The partner is late by the wait. What its work does not explain of that, it has waited in excess.
        const auto more_waiting = static_cast<double>(std::max<std::int64_t>(wait.end - wait.start - excess_.work, 0));
        const auto more_work = static_cast<double>(excess_.keep_positive());
        if (more_waiting > 0) {
            cost -= pass_on(wait, partner_waited,
                            part_of(cost, static_cast<double>(cost) * (more_waiting / (more_waiting + more_work))));
        }
        spread(cost, more_work, states_[wait.partner].causes);
    }

    // Returns how much it has passed on.
    std::uint64_t pass_on(const Wait& wait, std::int64_t partner_waited, std::uint64_t cost) {
        PagedVector<Wait>& waits = (*lines_)[wait.partner].waits;
        State& partner = states_[wait.partner];
        const std::size_t first =
            waits.count_leading(partner.left, [&](const Wait& one) { return one.end <= wait.since; });
        if (first >= partner.left || partner_waited <= 0) {
            return 0;
        }
        const double rate = static_cast<double>(cost) / static_cast<double>(partner_waited);
        Wait earliest = waits[first];
        earliest.ending_rate += rate;
        ++earliest.ending_runs;
        waits.set(first, earliest);
        partner.debt = {partner.debt.left + cost, partner.debt.rate + rate, partner.debt.runs + 1};
        return cost;
    }

    // The largest gets what rounding leaves.
    void spread(std::uint64_t cost, double more_work, const RankTimes::Row& causes) {
        const double scale = static_cast<double>(cost) / more_work;
        ActivityId largest = Activities::in_no_state;
        std::int64_t most = 0;
        for (const ActivityId activity : excess_.activities()) {
            const std::int64_t time = excess_.of(activity);
            const auto part = std::min(cost, static_cast<std::uint64_t>(scale * static_cast<double>(time)));
            causes.add(activity, part);
            cost -= part;
            largest = time > most ? activity : largest;
            most = std::max(most, time);
        }
        causes.add(largest, cost);
    }

    std::deque<Line>* lines_;
    Profiles* profiles_;
    const CountedTime* counted_;
    Excess excess_;
    std::vector<State> states_;
    std::priority_queue<std::pair<Time, LineId>> queue_;
};

}  // namespace

void trace_back(History& history, Profiles& profiles, const CountedTime& counted, RankTimes& causes) {
    Blame(history, profiles, counted, causes).run();
}

void follow_critical_path(const History& history, Profiles& profiles, const Joins& joins,
                          const std::function<void(LineId, Time, Time)>& visit) {
    const Extent run = history.run();
    const auto last = std::ranges::find_if(history.lines,
                                           [&](const Line& line) { return line.communicates && line.end == run.last; });
    auto id = static_cast<LineId>(last - history.lines.begin());
    // Jumps at one moment. More than there are lines go round in a circle, which only a wrong trace has.
    std::size_t jumps = 0;
    for (Time time = run.last; time > run.first;) {
        const Line& line = history.lines[id];
        const Time until = jumps > history.lines.size() ? time - 1 : time;
        // Where the path has come to this line, and from which.
        std::pair<Time, LineId> entry{run.first, id};
        if (const std::size_t count = profiles.waits_until(id, until); count > 0) {
            entry = {line.waits[count - 1].end, line.waits[count - 1].partner};
        } else if (const std::optional<LineId> starter = joins.starter_of(id)) {
            entry = {std::min(line.begin, until), *starter};
        }
        if (const auto joined = joins.last_joined(id, until); joined && history.lines[*joined].end > entry.first) {
            entry = {history.lines[*joined].end, *joined};
        }
        if (entry.first < time) {
            visit(id, entry.first, time);
            jumps = 0;
        }
        ++jumps;
        std::tie(time, id) = entry;
    }
}

}  // namespace muster::trace::waits
