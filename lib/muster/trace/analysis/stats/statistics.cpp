#include <muster/trace/analysis/stats/statistics.hpp>

#include <muster/trace/analysis/call_attributes.hpp>
#include <muster/trace/analysis/name_kinds.hpp>
#include <muster/trace/analysis/rank_times.hpp>
#include <muster/trace/matching/spilling_matcher.hpp>
#include <muster/trace/query/extract.hpp>
#include <muster/trace/query/seeker.hpp>

namespace muster::trace {
namespace {

// Keys in the order of two numbers, of which the first may be `unknown`.
std::uint64_t joined_key(std::int64_t first, std::int64_t second) {
    return static_cast<std::uint64_t>(first + 1) << 32U | static_cast<std::uint64_t>(second + 1);
}
std::pair<std::int64_t, std::int64_t> numbers_in(std::uint64_t key) {
    return {static_cast<std::int64_t>(key >> 32U) - 1, static_cast<std::int64_t>(key & UINT32_MAX) - 1};
}

class Counter {
public:
    Counter(const Trace& trace, const Filter& filter, Pairs pairs, Measurement& found)
        : filter_(&filter),
          sums_pairs_(pairs == Pairs::summed),
          found_(&found),
          quota_(quota_for_following(trace.context())),
          exclusive_(trace.context(), ranks_of(trace.definitions()).size(), trace.definitions().names.size()),
          matcher_(trace.context()),
          is_call_(flag_mpi_calls(trace.definitions())) {
        found.bytes.resize(trace.definitions().names.size());
        result_.names.resize(trace.definitions().names.size());
        for (const Rank rank : ranks_of(trace.definitions())) {
            if (filter.window.ranks.contains(rank)) {
                result_.ranks.try_emplace(rank);
            }
        }
    }

    void add(const Slice& slice) {
        last_time_ = slice.last_time();
        quota_.require(open_.weight());
        for (const Run& run : slice.runs) {
            Track& track = tracks_[run.location];
            if (track.rank == nullptr) {
                track.rank = &result_.ranks[run.location.rank];
                track.open = &open_.of(run.location);
                track.own = run.location.rank;
                track.exclusive = {exclusive_, track.own};
                track.is_chosen = filter_->admits(run.location);
                track.first = slice.events[run.begin].time;
            }
            for (const Event& event : slice.events_of(run)) {
                add(track, slice, event);
            }
            track.last = slice.events[run.end - 1].time;
        }
    }

    /// `end` is where states without a leave end, if that is known.
    Statistics finish(std::optional<Time> end) {
        const bool has_calls = std::ranges::count(is_call_, true) > 0;
        for (auto& [location, track] : tracks_) {
            while (!track.open->states().empty()) {
                result_.unclosed += static_cast<std::uint64_t>(counts(track.open->states().back().name));
                track.last = end.value_or(last_time_);
                step(track, {track.last, track.open->states().back().name, Event::pack(Kind::leave)});
            }
            if (track.is_chosen && has_calls) {
                Measurement::InMpi& own = found_->in_mpi[location.rank];
                own.time = std::max(own.time, track.in_mpi);
                own.life.include({.first = track.first, .last = track.last});
            }
        }
        matcher_.finish(
            [&](const MessageKey& key, const End& send, const End& receive) { add_message(key, send, receive); },
            [&](const MessageKey& key, Kind kind, const End& lone) { add_unmatched(key, kind, lone.counts); });
        sum_ranks();
        result_.scope = scope();
        return std::move(result_);
    }

private:
    struct Track {
        StateStack* open = nullptr;
        Time previous = 0;
        RankStatistics* rank = nullptr;
        Rank own = unknown;
        RankTimes::Row exclusive;
        bool is_chosen = false;
        Time first = 0;
        Time last = 0;
        std::size_t open_calls = 0;
        std::uint64_t in_mpi = 0;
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

    void add(Track& track, const Slice& slice, const Event& event) {
        const bool is_counted = track.is_chosen && filter_->admits(event);
        track.rank->events += static_cast<std::uint64_t>(is_counted);
        if (is_message(event.kind())) {
            add_end(track, event, slice.detail(event), is_counted);
        }
        if (!track.is_chosen) {
            return;
        }
        if (event.kind() > Kind::leave) {
            result_.names[event.name].events += static_cast<std::uint64_t>(is_counted);
        }
        if (event.kind() != Kind::enter && event.detail_number() != 0 && !track.open->states().empty()) {
            const NameId holder = event.kind() == Kind::leave ? event.name : track.open->states().back().name;
            if (const std::int64_t bytes = bytes_moved(slice, event); bytes >= 0) {
                found_->bytes[holder] = found_->bytes[holder].value_or(0) + static_cast<Total>(bytes);
            }
        }
        if (event.kind() <= Kind::leave) {
            step(track, event);
        }
    }

    void step(Track& track, const Event& event) {
        const std::uint64_t passed = distance(std::exchange(track.previous, event.time), event.time);
        track.in_mpi += track.open_calls > 0 ? passed : 0;
        if (const auto open = track.open->states(); !open.empty() && counts(open.back().name)) {
            const NameId name = open.back().name;
            result_.names[name].exclusive += passed;
            track.rank->time += passed;
            track.exclusive.add(name, passed);
        }
        if (event.kind() == Kind::enter) {
            track.open->enter({.start = event.time, .name = event.name});
            track.open_calls += static_cast<std::size_t>(is_call_[event.name]);
        } else if (const std::optional<std::size_t> position = track.open->find(event.name)) {
            const std::uint64_t duration = distance(track.open->remove(*position).start, event.time);
            track.open_calls -= static_cast<std::size_t>(is_call_[event.name]);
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

    void add_to_pair(const MessageKey& key, const Traffic& traffic) {
        if (sums_pairs_) {
            found_->traffic_by_pair[joined_key(key.sender, key.receiver)].include(traffic);
        }
    }

    void add_end(const Track& track, const Event& event, const Detail& detail, bool counted) {
        const bool sends = event.kind() == Kind::send;
        const MessageKey key = MessageKey::of(track.own, event.kind(), detail);
        const RankSet& ranks = filter_->window.ranks;
        if (counted) {
            const Total bytes = std::max<std::int64_t>(detail.bytes, 0);
            const Traffic traffic =
                sends ? Traffic{.sent = 1, .bytes_sent = bytes} : Traffic{.received = 1, .bytes_received = bytes};
            track.rank->traffic.include(traffic);
            add_to_pair(key, traffic);
            if (!ranks.is_all()) {
                (key.can_match() && !ranks.contains(detail.peer) ? found_->without_partners : found_->with_partners)
                    .insert({track.own, detail.peer});
            }
        }
        if (!key.can_match()) {
            add_unmatched(key, event.kind(), counted);
        } else if (ranks.contains(detail.peer)) {
            const End own{event.time, counted};
            if (const std::optional<End> other = matcher_.match(key, event.kind(), own)) {
                add_message(key, sends ? own : *other, sends ? *other : own);
            }
        }
    }

    void add_message(const MessageKey& key, const End& send, const End& receive) {
        if (send.counts || receive.counts) {
            ++result_.matched;
            if (receive.time < send.time) {
                ++result_.ranks[key.receiver].traffic.backward;
                add_to_pair(key, {.backward = 1});
            }
        }
    }

    void add_unmatched(const MessageKey& key, Kind kind, bool counted) {
        if (counted) {
            ++result_.ranks[kind == Kind::send ? key.sender : key.receiver].traffic.unmatched;
            add_to_pair(key, {.unmatched = 1});
        }
    }

    void sum_ranks() {
        for (const auto& [rank, own] : result_.ranks) {
            result_.events += own.events;
            result_.traffic.include(own.traffic);
        }
        std::vector<double> highest(result_.names.size());
        exclusive_.for_each([&](Rank rank, NameId id, Total total) {
            const auto time = static_cast<double>(total);
            if (NameStatistics& name = result_.names[id]; time > highest[id]) {
                highest[id] = time;
                name.busiest = rank;
                name.imbalance = time * static_cast<double>(result_.ranks.size()) / static_cast<double>(name.exclusive);
            }
        });
    }

    const Filter* filter_;
    bool sums_pairs_;
    Measurement* found_;
    Statistics result_;
    std::unordered_map<Location, Track, LocationHash> tracks_;
    OpenStates open_;
    Quota quota_;
    RankTimes exclusive_;
    SpillingMatcher<End> matcher_;
    std::vector<bool> is_call_;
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

Measurement::Measurement(const Trace& trace, const Filter& filter, Pairs pairs) : traffic_by_pair(trace.context()) {
    Counter counter(trace, filter, pairs, *this);
    for_each_slice(
        trace.context(), *extract(trace, {.window = filter.window}), [&](const Slice& slice) { counter.add(slice); },
        filter.window.is_everything() ? trace.event_count() : 0);
    statistics = counter.finish(trace.summary() ? std::optional(trace.summary()->total().last) : std::nullopt);
}

std::optional<Measurement::OfPair> Measurement::next_pair() {
    const auto entry = traffic_by_pair.next();
    if (!entry) {
        return std::nullopt;
    }
    const auto [sender, receiver] = numbers_in(entry->key);
    return OfPair{static_cast<Rank>(sender), static_cast<Rank>(receiver), entry->sum};
}

Statistics measure(const Trace& trace, const Filter& filter) {
    Measurement found(trace, filter, Pairs::summed);
    while (const std::optional<Measurement::OfPair> pair = found.next_pair()) {
        found.statistics.pairs[{pair->sender, pair->receiver}] = pair->traffic;
    }
    return std::move(found.statistics);
}

}  // namespace muster::trace
