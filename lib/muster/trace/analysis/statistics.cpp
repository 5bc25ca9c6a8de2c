#include <muster/trace/analysis/statistics.hpp>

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

struct Spent {
    Total time = 0;

    void include(const Spent& other) { time += other.time; }
};

// The exclusive time of each name on each rank: a full table if that is small, since it is the quickest.
class ExclusiveTimes {
public:
    ExclusiveTimes(const Context& context, std::size_t ranks, std::size_t names)
        : names_(names), claim_(context), sparse_(context) {
        if (const std::uint64_t bytes = ranks * names * sizeof(Spent); bytes <= claim_.spare_room()) {
            claim_.hold(bytes);
            is_dense_ = true;
        }
    }

    /// Null if the table is sparse.
    [[nodiscard]] Spent* row_of(Rank rank) {
        return is_dense_ ? dense_.try_emplace(rank, names_).first->second.data() : nullptr;
    }
    void add(Rank rank, NameId name, std::uint64_t time) { sparse_[joined_key(rank, name)].include({time}); }

    /// By ascending rank.
    void for_each(const std::function<void(Rank, NameId, double)>& visit) {
        for (const auto& [rank, row] : dense_) {
            for (NameId name = 0; name < row.size(); ++name) {
                visit(rank, name, static_cast<double>(row[name].time));
            }
        }
        while (const auto entry = sparse_.next()) {
            const auto [rank, name] = numbers_in(entry->key);
            visit(static_cast<Rank>(rank), static_cast<NameId>(name), static_cast<double>(entry->sum.time));
        }
    }

private:
    std::size_t names_;
    Claim claim_;
    bool is_dense_ = false;
    std::map<Rank, std::vector<Spent>> dense_;
    Sums<Spent> sparse_;
};

class Counter {
public:
    Counter(const Trace& trace, const Filter& filter, Pairs pairs, Measurement& found)
        : filter_(&filter),
          sums_pairs_(pairs == Pairs::summed),
          found_(&found),
          quota_(quota_for_following(trace.context())),
          exclusive_(trace.context(), ranks_of(trace.definitions()).size(), trace.definitions().names.size()),
          matcher_(trace.context()) {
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
                track.exclusive = exclusive_.row_of(track.own);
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
                    add_end(track, event, slice.detail(event), counts);
                }
            }
        }
    }

    /// `end` is where states without a leave end, if that is known.
    Statistics finish(std::optional<Time> end) {
        for (auto& [location, track] : tracks_) {
            while (!track.open->states().empty()) {
                result_.unclosed += static_cast<std::uint64_t>(counts(track.open->states().back().name));
                step(track, {end.value_or(last_time_), track.open->states().back().name, Event::pack(Kind::leave)});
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
        Spent* exclusive = nullptr;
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
        if (const auto open = track.open->states(); !open.empty() && counts(open.back().name)) {
            const NameId name = open.back().name;
            result_.names[name].exclusive += passed;
            track.rank->time += passed;
            track.exclusive != nullptr ? track.exclusive[name].include({passed})
                                       : exclusive_.add(track.own, name, passed);
        }
        if (event.kind() == Kind::enter) {
            track.open->enter({.start = event.time, .name = event.name});
        } else if (const std::optional<std::size_t> position = track.open->find(event.name)) {
            const std::uint64_t duration = distance(track.open->remove(*position).start, event.time);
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
        exclusive_.for_each([&](Rank rank, NameId id, double time) {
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
    ExclusiveTimes exclusive_;
    SpillingMatcher<End> matcher_;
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
