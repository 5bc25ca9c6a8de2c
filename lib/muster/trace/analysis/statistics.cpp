#include <muster/trace/query/search.hpp>

#include <muster/trace/matching/message_matcher.hpp>
#include <muster/trace/query/extract.hpp>
#include <muster/trace/query/seeker.hpp>

namespace muster::trace {
namespace {

class Counter {
public:
    Counter(const Trace& trace, const Filter& filter) : filter_(&filter) {
        result_.names.resize(trace.definitions().names.size());
        for (const Rank rank : ranks_of(trace.definitions())) {
            if (filter.window.ranks.contains(rank)) {
                result_.ranks.try_emplace(rank);
            }
        }
    }

    void add(const Slice& slice) {
        last_time_ = slice.last_time();
        for (const Run& run : slice.runs) {
            Track& track = tracks_[run.location];
            if (track.rank == nullptr) {
                track.rank = &result_.ranks[run.location.rank];
                track.exclusive = &exclusive_[run.location.rank];
            }
            for (const Event& event : slice.events_of(run)) {
                const bool counts = filter_->admits(event);
                track.rank->events += static_cast<std::uint64_t>(counts);
                if (event.kind() <= Kind::leave) {
                    step(track, event);
                } else if (counts) {
                    ++result_.names[event.name].events;
                }
                if (is_message(event.kind())) {
                    add_end(run.location.rank, event, slice.detail(event), counts);
                }
            }
        }
    }

    /// `end` is where states without a leave end, if that is known.
    Statistics finish(std::optional<Time> end) {
        for (auto& [location, track] : tracks_) {
            while (!track.open.states().empty()) {
                result_.unclosed += static_cast<std::uint64_t>(counts(track.open.states().back().name));
                step(track, {end.value_or(last_time_), track.open.states().back().name, Event::pack(Kind::leave)});
            }
        }
        for (const Kind kind : {Kind::send, Kind::recv}) {
            matcher_.for_each_waiting(
                kind, [&](const MessageKey& key, const End& waiting) { add_unmatched(key, kind, waiting.counts); });
        }
        sum_traffic();
        sum_ranks();
        result_.scope = scope();
        return std::move(result_);
    }

private:
    struct Track {
        StateStack open;
        Time previous = 0;
        RankStatistics* rank = nullptr;
        std::vector<double>* exclusive = nullptr;
    };
    struct End {
        Time time;
        bool counts;
    };

    [[nodiscard]] bool counts(NameId name) const {
        return filter_->admits({.name = name, .packed = Event::pack(Kind::enter)});
    }

    [[nodiscard]] Scope scope() const {
        const auto has = [&](Kind kind) { return (filter_->kinds >> static_cast<unsigned>(kind) & 1U) != 0; };
        // Most messages have no name, so that a choice of names leaves them all out.
        const bool has_messages = filter_->admits(NameId{0}) || result_.traffic.sent + result_.traffic.received > 0;
        return {.states = has(Kind::enter),
                .events = filter_->kinds >> (static_cast<unsigned>(Kind::leave) + 1) != 0,
                .sends = has(Kind::send) && has_messages,
                .receives = has(Kind::recv) && has_messages,
                .ranks = filter_->window.ranks};
    }

    void step(Track& track, const Event& event) {
        const std::uint64_t passed = distance(std::exchange(track.previous, event.time), event.time);
        if (const auto open = track.open.states(); !open.empty() && counts(open.back().name)) {
            const NameId name = open.back().name;
            result_.names[name].exclusive += passed;
            track.rank->time += passed;
            track.exclusive->resize(std::max<std::size_t>(track.exclusive->size(), name + 1));
            (*track.exclusive)[name] += static_cast<double>(passed);
        }
        if (event.kind() == Kind::enter) {
            track.open.enter({.start = event.time, .name = event.name});
        } else if (const std::optional<std::size_t> position = track.open.find(event.name)) {
            const std::uint64_t duration = distance(track.open.remove(*position).start, event.time);
            if (counts(event.name)) {
                NameStatistics& name = result_.names[event.name];
                ++name.calls;
                ++track.rank->calls;
                name.inclusive += duration;
                name.shortest = std::min(name.shortest, duration);
                name.longest = std::max(name.longest, duration);
            }
        } else {
            result_.stray_leaves += static_cast<std::uint64_t>(filter_->admits(event));
        }
    }

    Traffic& pair_of(const MessageKey& key) {
        return pairs_[static_cast<std::uint64_t>(key.sender) << 32U | static_cast<std::uint32_t>(key.receiver)];
    }

    void add_end(Rank own, const Event& event, const Detail& detail, bool counted) {
        const bool sends = event.kind() == Kind::send;
        const MessageKey key = MessageKey::of(own, event.kind(), detail);
        if (counted) {
            Traffic& pair = pair_of(key);
            ++(sends ? pair.sent : pair.received);
            (sends ? pair.bytes_sent : pair.bytes_received) += std::max<std::int64_t>(detail.bytes, 0);
        }
        if (!key.can_match()) {
            add_unmatched(key, event.kind(), counted);
        } else if (filter_->window.ranks.contains(detail.peer)) {
            const std::optional<End> other = matcher_.match(key, event.kind(), {event.time, counted});
            if (other && (counted || other->counts)) {
                ++result_.matched;
                if (sends ? other->time < event.time : event.time < other->time) {
                    ++pair_of(key).backward;
                }
            }
        }
    }

    void add_unmatched(const MessageKey& key, Kind kind, bool counted) {
        if (counted) {
            ++pair_of(key).unmatched;
            ++result_.ranks[kind == Kind::send ? key.sender : key.receiver].traffic.unmatched;
        }
    }

    void sum_traffic() {
        for (const auto& [both, pair] : pairs_) {
            const auto sender = static_cast<Rank>(both >> 32U);
            const auto receiver = static_cast<Rank>(both);
            result_.pairs[{sender, receiver}] = pair;
            result_.traffic.include(pair);
            if (pair.sent > 0) {
                result_.ranks[sender].traffic.include({.sent = pair.sent, .bytes_sent = pair.bytes_sent});
            }
            if (pair.received + pair.backward > 0) {
                result_.ranks[receiver].traffic.include(
                    {.received = pair.received, .bytes_received = pair.bytes_received, .backward = pair.backward});
            }
        }
    }

    void sum_ranks() {
        std::vector<double> highest(result_.names.size());
        for (const auto& [rank, times] : exclusive_) {
            result_.events += result_.ranks[rank].events;
            for (std::size_t id = 0; id < times.size(); ++id) {
                if (NameStatistics& name = result_.names[id]; times[id] > highest[id]) {
                    highest[id] = times[id];
                    name.busiest = rank;
                    name.imbalance =
                        times[id] * static_cast<double>(result_.ranks.size()) / static_cast<double>(name.exclusive);
                }
            }
        }
    }

    const Filter* filter_;
    Statistics result_;
    std::unordered_map<Location, Track, LocationHash> tracks_;
    std::map<Rank, std::vector<double>> exclusive_;
    std::unordered_map<std::uint64_t, Traffic> pairs_;
    MessageMatcher<End> matcher_;
    Time last_time_ = earliest_time;
};

}  // namespace

void Traffic::include(const Traffic& other) {
    sent += other.sent;
    received += other.received;
    bytes_sent += other.bytes_sent;
    bytes_received += other.bytes_received;
    unmatched += other.unmatched;
    backward += other.backward;
}

Statistics measure(const Trace& trace, const Filter& filter) {
    Counter counter(trace, filter);
    for_each_slice(
        trace.context(), *extract(trace, {.window = filter.window}), [&](const Slice& slice) { counter.add(slice); },
        filter.window.is_everything() ? trace.event_count() : 0);
    return counter.finish(trace.summary() ? std::optional(trace.summary()->total().last) : std::nullopt);
}

}  // namespace muster::trace
