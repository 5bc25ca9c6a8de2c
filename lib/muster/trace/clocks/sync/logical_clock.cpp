#include <muster/trace/clocks/sync/logical_clock.hpp>

#include <muster/base/bytes.hpp>

#include <algorithm>

namespace muster::trace::sync {

LogicalClock::LogicalClock(const Trace& trace, const Evidence& evidence, Senders senders)
    : evidence_(&evidence),
      rules_(trace.definitions()),
      messages_(std::move(senders)),
      next_message_(messages_.next()),
      stream_(trace.read()),
      claim_(trace.context()),
      store_(trace.context()),
      jump_claim_(trace.context()),
      stored_jumps_(trace.context()) {
    // A receive takes over 100 bytes with its message, and a batch can have twice so many.
    const std::size_t batch_events =
        std::max<std::size_t>(claim_.room() / 256 / (trace.summary()->locations.size() + 1), 64);
    for (const auto& [location, extent] : trace.summary()->locations) {
        tracks_.emplace(location, Track{.location = location, .queue = {location, batch_events}});
    }
}

Time LogicalClock::Jump::map(Time time) const {
    const std::uint64_t faded = time > at ? distance(at, time) / fading : 0;
    return std::cmp_less(faded, delay) ? shifted_time(time, delay - static_cast<Time>(faded)) : time;
}

Time LogicalClock::Track::map_earlier(Time time) const {
    const auto later = std::ranges::upper_bound(jumps, time, {}, &Jump::at);
    return later == jumps.begin() ? time : (later - 1)->map(time);
}

Time LogicalClock::time_of(const Track& track, const EventPlace& event) {
    const auto later = std::ranges::upper_bound(track.jumps, event.ordinal, {}, &Jump::ordinal);
    if (later != track.jumps.begin()) {
        return (later - 1)->map(event.time);
    }
    const auto stored = event.ordinal < track.first_stored
                            ? std::nullopt
                            : stored_jumps_.first_from({track.location, event.ordinal + 1});
    return stored ? stored->value.map(event.time) : event.time;
}

void LogicalClock::store_earlier_jumps() {
    for (auto& [location, track] : tracks_) {
        if (track.jumps.size() > 1) {
            track.first_stored = std::min(track.first_stored, track.jumps.front().ordinal);
            for (std::size_t next = 1; next < track.jumps.size(); ++next) {
                stored_jumps_.at({location, track.jumps[next].ordinal}) = track.jumps[next - 1];
            }
            track.jumps = std::vector{track.jumps.back()};
        }
    }
    earlier_jumps_ = 0;
}

bool LogicalClock::fill(Slice& out, std::size_t bytes) {
    while (out.size_in_bytes() < bytes) {
        if (!ready_.empty()) {
            Track& track = *ready_.front();
            ready_.pop_front();
            advance(track, out);
        } else if (!break_cycle(wrapping_subtract(
                       now_, static_cast<Time>(std::min(evidence_->longest_wait, distance(earliest_time, now_)))))) {
            if (has_ended_) {
                return false;
            }
            tidy_up(out);
            read_slice();
        }
    }
    return true;
}

void LogicalClock::read_slice() {
    const SliceTask task = stream_->next();
    const SlicePointer slice = task ? task() : nullptr;
    has_ended_ = !task;
    if (has_ended_ || slice->empty()) {
        return;
    }
    now_ = slice->last_time();
    for (const Run& run : slice->runs) {
        tracks_.at(run.location).read += run.end - run.begin;
    }
    std::vector<std::vector<MatchedMessage>> messages(slice->runs.size());
    for (; next_message_ != nullptr; next_message_ = messages_.next()) {
        const EventPlace& place = next_message_->receive;
        if (place.ordinal >= tracks_.at(place.location).read) {
            break;
        }
        messages.at(std::ranges::lower_bound(slice->runs, place.location, {}, &Run::location) - slice->runs.begin())
            .push_back(*next_message_);
    }
    for (std::size_t run = 0; run < slice->runs.size(); ++run) {
        Track& track = tracks_.at(slice->runs[run].location);
        track.queue.push(slice, slice->runs[run], messages[run]);
        if (!track.is_waiting) {
            ready_.push_back(&track);
        }
    }
}

void LogicalClock::tidy_up(Slice& out) {
    // No receive that is still to come lies before it.
    Time horizon = now_;
    std::uint64_t bytes = 0;
    for (auto& [location, track] : tracks_) {
        if (track.is_waiting) {
            horizon = std::min(horizon, track.next().time);
            bytes += track.queue.let_go_of_slice(out);
        }
    }
    const bool has_room = claim_.try_hold(bytes);
    for (auto& [location, track] : tracks_) {
        // All sends before a jump lie before the time that it went to.
        const auto matters = std::ranges::partition_point(
            track.jumps, [&](const Jump& jump) { return jump.at + jump.delay <= horizon; });
        if (const std::ptrdiff_t spent = matters - track.jumps.begin() - 1; spent > 0) {
            track.jumps.erase(track.jumps.begin(), matters - 1);
            if (track.jumps.capacity() > 2 * track.jumps.size() + 16) {
                track.jumps.shrink_to_fit();
            }
            track.first_stored = UINT64_MAX;
            earlier_jumps_ -= static_cast<std::uint64_t>(spent);
        }
        if (!has_room) {
            track.queue.spill(store_);
        }
    }
}

void LogicalClock::advance(Track& track, Slice& out) {
    EventQueue::Batch& batch = track.queue.front();
    // The events of a batch go out together, since each run costs the sort.
    for (Event& event : batch.events.subspan(batch.settled)) {
        Time time = track.map(event.time);
        if (event.kind() == Kind::send) {
            send(track, time);
        } else if (is_communication(event.kind()) && event.detail_number() != 0) {
            const std::optional<Time> least =
                event.kind() == Kind::recv ? receive(track, time)
                                           : take_part(track, event, batch.slice->details[event.detail_number() - 1]);
            if (!least) {
                track.is_waiting = true;
                return;
            }
            if (*least > time) {
                jump(track, event.time, time = *least);
            }
        }
        event.time = time;
        ++batch.settled;
        ++track.settled;
    }
    out.add(track.location, *batch.slice, batch.events);
    track.queue.pop(store_);
    if (!track.queue.empty()) {
        ready_.push_back(&track);
    }
}

// The control: durations are kept to 1 in 100,000, unless jumps pile up faster than that lets them fade.
void LogicalClock::jump(Track& track, Time from, Time to) {
    ++jumps;
    if (distance(from, to) > static_cast<std::uint64_t>(latest_time)) {
        throw_overflow(from, latest_time);
    }
    if (!jump_claim_.keeps(2 * earlier_jumps_ * sizeof(Jump))) {
        store_earlier_jumps();
    }
    earlier_jumps_ += track.jumps.empty() ? 0 : 1;
    track.jumps.push_back({.ordinal = track.settled,
                           .at = from,
                           .delay = to - from,
                           .fading = distance(from, to) / 4 > evidence_->worst ? 100U : 100'000U});
    Time& largest = largest_delays[track.location.rank];
    largest = std::max(largest, to - from);
}

void LogicalClock::wake(Track& track) {
    if (std::exchange(track.is_waiting, false)) {
        ready_.push_back(&track);
    }
}

void LogicalClock::send(Track& track, Time time) {
    for (; !track.watchers.empty() && track.watchers.top().ordinal <= track.settled; track.watchers.pop()) {
        // A track that was let go may wait for something else by now. It then only looks again.
        if (const Watcher& watcher = track.watchers.top(); watcher.track != nullptr) {
            wake(*watcher.track);
        } else {
            backward += static_cast<std::uint64_t>(watcher.received < time);
        }
    }
}

std::optional<Time> LogicalClock::receive(Track& track, Time time) {
    const bool is_let_go = std::exchange(track.is_let_go, false);
    EventQueue::Batch& batch = track.queue.front();
    if (batch.received == batch.messages.size() || batch.messages[batch.received].receive.ordinal != track.settled) {
        return time;
    }
    const EventPlace& sent = batch.messages[batch.received].send;
    Track& sender = tracks_.at(sent.location);
    const bool is_sent = sent.ordinal < sender.settled;
    if (!is_sent) {
        sender.watchers.push({.ordinal = sent.ordinal, .track = is_let_go ? nullptr : &track, .received = time});
        if (!is_let_go) {
            return std::nullopt;
        }
    }
    ++batch.received;
    const Time now_sent = is_sent ? time_of(sender, sent) : earliest_time;
    // A coarse clock may have given both ends one time, and that stays. No message that is mended takes no time.
    const bool is_mended = now_sent > time || (now_sent == time && now_sent != sent.time);
    return is_mended ? shifted_time(now_sent, evidence_->latency) : time;
}

void LogicalClock::join(Track& track, const Participation& part, bool is_root, Time begin) {
    if (!track.joined.insert(part.instance).second) {
        return;
    }
    Instance& instance = instances_[part.instance];
    ++instance.joined;
    instance.has_root = instance.has_root || is_root;
    instance.latest_begin = std::max(instance.latest_begin, part.is_awaited ? track.map_earlier(begin) : earliest_time);
    for (Track* other : instance.is_ready(part) ? std::exchange(instance.waiting, {}) : std::vector<Track*>()) {
        wake(*other);
    }
}

std::optional<Time> LogicalClock::take_part(Track& track, const Event& event, Detail& detail) {
    const std::optional<Participation> part = rules_.of(track.location.rank, *track.queue.front().slice, event);
    const Time begin = track.map_earlier(begin_of(event, detail));
    Time end = track.map(event.time);
    if (part && !evidence_->is_incomplete(part->instance)) {
        join(track, *part, detail.peer == track.location.rank, begin_of(event, detail));
        Instance& instance = instances_[part->instance];
        if (std::exchange(track.is_let_go, false)) {
            std::erase(instance.waiting, &track);
        } else if (part->waits && !instance.is_ready(*part)) {
            if (!std::exchange(track.is_listed, true)) {
                instance.waiting.push_back(&track);
            }
            return std::nullopt;
        }
        track.is_listed = false;
        track.joined.erase(part->instance);
        end = std::max(end, part->waits ? instance.latest_begin : earliest_time);
        if (++instance.left == part->members) {
            instances_.erase(part->instance);
        }
    }
    detail.lead = detail.lead == 0 ? 0 : distance(std::min(begin, end), end);
    return end;
}

LogicalClock::Awaited LogicalClock::awaited_by(const Track& track) {
    const EventQueue::Batch& batch = track.queue.front();
    const Event& own = track.next();
    if (own.kind() == Kind::recv) {
        const EventPlace& sent = batch.messages[batch.received].send;
        Track& sender = tracks_.at(sent.location);
        return sent.ordinal < sender.read ? Awaited{&sender, sent.time} : Awaited{};
    }
    const Detail& wanted = batch.slice->detail(own);
    const Participation part = *rules_.of(track.location.rank, *batch.slice, own);
    Awaited awaited;
    for (auto entry = part.is_rooted ? tracks_.lower_bound({wanted.peer, 0}) : tracks_.begin();
         entry != tracks_.end() && (!part.is_rooted || entry->first.rank == wanted.peer); ++entry) {
        Track& other = entry->second;
        std::optional<Participation> others_part;
        Time begin = 0;
        const auto is_it = [&](const Slice& slice, const Event& event) {
            const Detail& detail = slice.detail(event);
            if (event.kind() == Kind::collective && InstanceKey(detail.communicator, detail.number) == part.instance) {
                others_part = rules_.of(other.location.rank, slice, event);
                begin = begin_of(event, detail);
            }
            return others_part.has_value();
        };
        const auto time =
            other.is_waiting && !other.joined.contains(part.instance) ? other.queue.find(store_, is_it) : std::nullopt;
        if (time && begin < other.next().time) {
            join(other, *others_part, wanted.peer == other.location.rank, begin);
        } else if (time) {
            awaited = {&other, *time};
            break;
        }
    }
    return awaited;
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
            if (!ready_.empty()) {
                return true;
            }
        }
        if (track == nullptr ? !has_ended_ : track->visit != visits_) {
            continue;
        }
        // The most backward match is to blame. Without one, the collectives themselves are wrongly matched.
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
