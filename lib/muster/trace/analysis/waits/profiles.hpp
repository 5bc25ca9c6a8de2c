#pragma once

#include <muster/trace/analysis/waits/history.hpp>

namespace muster::trace::waits {

/// Tells how a line has spent any span of time. It is quickest where one question lies near the one before.
class Profiles {
public:
    explicit Profiles(History& history) : history_(&history), places_(history.lines.size()) {}

    /// Calls `visit(stretch, time)` for the stretches in the span, last first, with their time in it. `visit` must
    /// leave the history alone.
    template <class Visit>
    void for_each_stretch(LineId id, Time from, Time to, const Visit& visit) {
        const Line& line = history_->lines[id];
        walk(line, stretches_before(id, to), from, to, visit);
    }

    /// Calls `add(activity, time)` for all that is no waiting. An activity may come several times, and some of its
    /// times may be negative.
    template <class Add>
    void add_work(LineId id, Time from, Time to, const Add& add) {
        const Line& line = history_->lines[id];
        const std::size_t end = stretches_before(id, to);
        if (end < long_walk || line.stretches[end - long_walk].start < from) {
            return walk_work(id, end, from, to, add);
        }
        const Checkpoint first = checkpoint_at(id, from);
        const Checkpoint last = checkpoint_at(id, to);
        // With very many activities, checkpoints are large and far apart.
        const std::size_t begin = count_before(line, end, from);
        if (first.time == last.time || end - begin <= (last.end - last.first) + (first.end - first.first)) {
            return walk_work(id, end, from, to, add);
        }
        const auto take = [&](ActivityId activity, std::int64_t time) { add(activity, -time); };
        add_totals(last, add);
        walk_work(id, end, last.time, to, add);
        add_totals(first, take);
        from < first.time ? walk_work(id, 0, from, first.time, add)
                          : walk_work(id, first.stretches, first.time, from, take);
    }

    /// How many of the line's waits end by this time.
    [[nodiscard]] std::size_t waits_until(LineId id, Time time) {
        std::size_t& place = places_[id].waits;
        return place =
                   history_->lines[id].waits.count_leading(place, [&](const Wait& wait) { return wait.end <= time; });
    }

private:
    /// Two ranks may meet seldom, as a master and one of its many workers do. To walk all that lies between, for each
    /// worker, would take the square of their number. So such a line gets checkpoints.
    static constexpr std::size_t long_walk = 512;
    static constexpr std::size_t least_spacing = 64;

    /// The work of each activity from the line's begin up to a time.
    struct Checkpoint {
        Time time = 0;
        /// About how many stretches lie before it.
        std::size_t stretches = 0;
        /// Its range of `totals_`.
        std::size_t first = 0;
        std::size_t end = 0;
    };
    struct Spent {
        std::int64_t time;
        ActivityId activity;
    };
    struct Places {
        std::size_t stretches = SIZE_MAX;
        std::size_t waits = SIZE_MAX;
        std::optional<PagedVector<Checkpoint>> checkpoints;
    };

    [[nodiscard]] std::size_t stretches_before(LineId id, Time time) {
        std::size_t& place = places_[id].stretches;
        return place = count_before(history_->lines[id], place, time);
    }
    [[nodiscard]] static std::size_t count_before(const Line& line, std::size_t guess, Time time) {
        return line.stretches.count_leading(guess, [&](const Stretch& stretch) { return stretch.start < time; });
    }

    // Stretches from `end` on begin at `to` or later. Returns such a place for `from`.
    template <class Visit>
    static std::size_t walk(const Line& line, std::size_t end, Time from, Time to, const Visit& visit) {
        const Time first = std::max(from, line.begin);
        if (to > first) {
            line.stretches.go_back(end, [&](const Stretch& stretch) {
                const Time start = std::max(+stretch.start, first);
                if (start < to) {
                    visit(stretch, static_cast<std::int64_t>(distance(start, std::exchange(to, start))));
                }
                end -= stretch.start > first ? 1 : 0;
                return stretch.start > first;
            });
        }
        if (from < to) {
            visit(Stretch{from, Activities::start_up, 0}, static_cast<std::int64_t>(distance(from, to)));
        }
        return end;
    }

    template <class Add>
    void walk_work(LineId id, std::size_t guess, Time from, Time to, const Add& add) {
        const Line& line = history_->lines[id];
        const auto visit = [&](const Stretch& stretch, std::int64_t time) { add(+stretch.activity, time); };
        std::size_t end = count_before(line, guess, to);
        std::size_t& waits = places_[id].waits;
        waits = line.waits.count_leading(waits, [&](const Wait& wait) { return wait.start < to; });
        for (std::size_t left = waits; left > 0 && to > from;) {
            const Wait wait = line.waits[--left];
            if (wait.end <= from) {
                break;
            }
            end = walk(line, end, wait.end, to, visit);
            to = wait.start;
        }
        walk(line, end, from, to, visit);
    }

    template <class Add>
    void add_totals(const Checkpoint& checkpoint, const Add& add) const {
        for (std::size_t at = checkpoint.first; at < checkpoint.end; ++at) {
            const Spent spent = totals_[at];
            add(spent.activity, spent.time);
        }
    }

    /// The last one up to this time, or else the first.
    [[nodiscard]] Checkpoint checkpoint_at(LineId id, Time time);
    void make_checkpoints(LineId id);

    History* history_;
    std::vector<Places> places_;
    PagedVector<Spent> totals_{history_->pool};
};

}  // namespace muster::trace::waits
