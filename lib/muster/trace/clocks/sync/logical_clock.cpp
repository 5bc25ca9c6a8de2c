#include <muster/trace/clocks/sync/logical_clock.hpp>

#include <muster/base/bytes.hpp>

#include <algorithm>

namespace muster::trace::sync {

LogicalClock::LogicalClock(const Trace& trace, const Evidence& evidence)
    : evidence_(&evidence), rules_(trace.definitions()) {
    for (const auto& [location, extent] : trace.summary()->locations) {
        tracks_[location].location = location;
        ranks_.insert(location.rank);
    }
}

Time LogicalClock::Track::map(Time time) const {
    if (delay == 0) {
        return time;
    }
    const std::uint64_t faded = time > delayed_at ? distance(delayed_at, time) / fading : 0;
    return std::cmp_less(faded, delay) ? shifted_time(time, delay - static_cast<Time>(faded)) : time;
}

void LogicalClock::add(const SlicePointer& slice, Slice& out) {
    const Time now = slice->last_time();
    for (const Run& run : slice->runs) {
        Track& track = tracks_.at(run.location);
        track.pending.push_back({slice, std::span(slice->events).subspan(run.begin, run.end - run.begin)});
        if (!track.is_waiting) {
            ready_.push_back(&track);
        }
    }
    const Time overdue =
        wrapping_subtract(now, static_cast<Time>(std::min(evidence_->longest_wait, distance(earliest_time, now))));
    do {
        run_ready(out);
    } while (break_cycle(overdue));
}

void LogicalClock::finish(Slice& out) {
    has_ended_ = true;
    while (break_cycle(latest_time)) {
        run_ready(out);
    }
}

void LogicalClock::run_ready(Slice& out) {
    while (!ready_.empty()) {
        for (Track* track : std::exchange(ready_, {})) {
            advance(*track, out);
        }
    }
}

void LogicalClock::advance(Track& track, Slice& out) {
    for (; !track.pending.empty(); track.pending.pop_front()) {
        auto& [slice, events] = track.pending.front();
        // The events of a slice go out together, since each run costs the sort.
        for (Event& event : events.subspan(track.settled)) {
            Time time = track.map(event.time);
            if (is_communication(event.kind()) && event.detail_number() != 0) {
                Detail& detail = slice->details[event.detail_number() - 1];
                const MessageKey key = MessageKey::of(track.location.rank, event.kind(), detail);
                const std::optional<Time> least = event.kind() == Kind::collective ? take_part(track, event, detail)
                                                  : event.kind() == Kind::send     ? send(key, time)
                                                                                   : receive(track, key, time);
                if (!least) {
                    track.is_waiting = true;
                    return;
                }
                if (*least > time) {
                    jump(track, event.time, time = *least);
                }
            }
            event.time = time;
            ++track.settled;
        }
        out.add(track.location, *slice, events);
        track.settled = 0;
    }
}

// The control: durations are kept to 1 in 100,000, unless jumps pile up faster than that lets them fade.
void LogicalClock::jump(Track& track, Time from, Time to) {
    ++jumps;
    if (distance(from, to) > static_cast<std::uint64_t>(latest_time)) {
        throw_overflow(from, latest_time);
    }
    track.delay = to - from;
    track.delayed_at = from;
    track.fading = distance(from, to) / 4 > evidence_->worst ? 100 : 100'000;
    Time& largest = largest_delays[track.location.rank];
    largest = std::max(largest, track.delay);
}

void LogicalClock::wake(Track& track) {
    if (std::exchange(track.is_waiting, false)) {
        ready_.push_back(&track);
    }
}

std::optional<Time> LogicalClock::send(const MessageKey& key, Time time) {
    if (const auto gone = let_go_.empty() ? decltype(let_go_)::node_type() : let_go_.extract(key)) {
        backward += static_cast<std::uint64_t>(gone.mapped() < time);
    } else if (has_both_ranks(key)) {
        sends_.add(key, Kind::send, time);
        if (const auto receiver = receivers_.extract(key)) {
            wake(*receiver.mapped());
        }
    }
    return time;
}

bool LogicalClock::has_both_ranks(const MessageKey& key) const {
    return ranks_.contains(key.sender) && ranks_.contains(key.receiver);
}

std::optional<Time> LogicalClock::receive(Track& track, const MessageKey& key, Time time) {
    const bool is_let_go = std::exchange(track.is_let_go, false);
    if (const std::optional<Time> sent = sends_.take_partner(key, Kind::recv)) {
        return sent;
    }
    if (is_let_go) {
        receivers_.erase(key);
        let_go_.emplace(key, time);
    } else if (has_both_ranks(key) && !evidence_->lone_receives.contains(key)) {
        receivers_.emplace(key, &track);
        return std::nullopt;
    }
    return time;
}

std::optional<Time> LogicalClock::take_part(Track& track, const Event& event, Detail& detail) {
    const std::optional<Participation> part = rules_.of(track.location.rank, *track.pending.front().slice, event);
    const Time begin = track.map(begin_of(event, detail));
    Time end = track.map(event.time);
    if (part && !evidence_->incomplete_collectives.contains(part->instance)) {
        Instance& instance = instances_[part->instance];
        const auto is_ready = [&] {
            return instance.joined >= part->members || (part->is_rooted && instance.has_root);
        };
        if (!std::exchange(track.has_joined, true)) {
            ++instance.joined;
            instance.has_root = instance.has_root || detail.peer == track.location.rank;
            instance.latest_begin = std::max(instance.latest_begin, part->is_awaited ? begin : earliest_time);
            for (Track* other : is_ready() ? std::exchange(instance.waiting, {}) : std::vector<Track*>()) {
                wake(*other);
            }
        }
        if (std::exchange(track.is_let_go, false)) {
            std::erase(instance.waiting, &track);
        } else if (part->waits && !is_ready()) {
            instance.waiting.push_back(&track);
            return std::nullopt;
        }
        track.has_joined = false;
        end = std::max(end, part->waits ? instance.latest_begin : earliest_time);
        if (++instance.left == part->members) {
            instances_.erase(part->instance);
        }
    }
    detail.lead = detail.lead == 0 ? 0 : distance(std::min(begin, end), end);
    return end;
}

LogicalClock::Awaited LogicalClock::awaited_by(const Track& track) {
    const Event& own = track.next();
    const Detail& wanted = track.pending.front().slice->detail(own);
    const bool is_receive = own.kind() == Kind::recv;
    const MessageKey key = MessageKey::of(track.location.rank, own.kind(), wanted);
    const bool knows_rank = is_receive || rules_.of(track.location.rank, *track.pending.front().slice, own)->is_rooted;
    const auto is_it = [&](Rank rank, const Event& event, const Detail& detail) {
        return is_receive ? event.kind() == Kind::send && MessageKey::of(rank, Kind::send, detail) == key
                          : event.kind() == Kind::collective && detail.communicator == wanted.communicator &&
                                detail.number == wanted.number;
    };
    for (auto entry = knows_rank ? tracks_.lower_bound({wanted.peer, 0}) : tracks_.begin();
         entry != tracks_.end() && (!knows_rank || entry->first.rank == wanted.peer); ++entry) {
        Track& other = entry->second;
        for (std::size_t skipped = other.settled + 1; const auto& [slice, events] : other.pending) {
            for (const Event& event : events.subspan(std::exchange(skipped, 0))) {
                if (is_it(other.location.rank, event, slice->detail(event))) {
                    return {&other, event.time};
                }
            }
        }
    }
    return {};
}

bool LogicalClock::break_cycle(Time overdue) {
    const std::uint64_t round = visits_;
    for (auto& [location, start] : tracks_) {
        if (!start.is_waiting || start.visit > round || (!has_ended_ && start.next().time >= overdue)) {
            continue;
        }
        std::vector<std::pair<Track*, Awaited>> path;
        Track* track = &start;
        for (++visits_; track != nullptr && track->visit <= round; track = path.back().second.track) {
            track->visit = visits_;
            path.emplace_back(track, awaited_by(*track));
        }
        if (track == nullptr ? !has_ended_ : track->visit != visits_) {
            continue;
        }
        // A collective that does not block can seem to wait in a circle. Otherwise the most backward match is to blame.
        const auto blame = [](const std::pair<Track*, Awaited>& step) {
            const Event& event = step.first->next();
            return std::pair(event.kind() == Kind::collective,
                             static_cast<double>(step.second.time) - static_cast<double>(event.time));
        };
        const auto first = track == nullptr
                               ? path.end() - 1
                               : std::ranges::find(path, track, [](const auto& step) { return step.first; });
        const auto is_backward_message = [&](const auto& step) { return !blame(step).first && blame(step).second > 0; };
        Track& chosen = *std::ranges::max_element(first, path.end(), {}, [&](const auto& step) {
                             return std::pair(blame(step).first && std::none_of(first, path.end(), is_backward_message),
                                              blame(step).first ? -HUGE_VAL : blame(step).second);
                         })->first;
        cycles += static_cast<std::uint64_t>(chosen.next().kind() == Kind::recv);
        chosen.is_let_go = true;
        wake(chosen);
        return true;
    }
    return false;
}

}  // namespace muster::trace::sync
