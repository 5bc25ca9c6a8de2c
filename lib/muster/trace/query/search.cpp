#include <muster/trace/query/search.hpp>

#include <muster/trace/query/found_rows.hpp>
#include <muster/trace/query/states.hpp>

#include <set>

namespace muster::trace {
namespace {

Time time_of(const EventRow& row) { return row.time; }
Time time_of(const StateRow& row) { return row.start; }
Time time_of(const MessageRow& row) { return std::max(row.sent, row.received); }

template <class Row>
std::pair<Rank, Rank> owners_of(const Row& row) {
    if constexpr (std::is_same_v<Row, MessageRow>) {
        return {row.key.sender, row.key.receiver};
    } else {
        return {row.location.rank, row.location.rank};
    }
}

template <class Row>
class Searcher {
public:
    using Visit = std::function<bool(const Row&)>;
    using Scan = std::function<void(const Filter&, const Visit&)>;

    Searcher(Seeker& seeker, Filter filter, const Search& search, Scan scan)
        : seeker_(&seeker),
          rest_(std::move(filter)),
          search_(search),
          scan_(std::move(scan)),
          found_(seeker.trace().context()) {
        for (const Rank rank : search.each_rank ? ranks_of(seeker.trace().definitions()) : std::vector{everyone}) {
            if (rank == everyone || rest_.window.ranks.contains(rank)) {
                wanting_.insert(rank);
            }
        }
    }

    void run(const std::function<void(const Row&)>& visit) {
        Window& window = rest_.window;
        if (search_.count == 0) {
            return;
        }
        if (search_.side == Search::Side::after) {
            window.first = std::max(window.first, search_.time);
            search_.each_rank ? go_forward() : stream_forward(visit);
        } else if (search_.time > window.first) {
            window.last = std::min(window.last, search_.time - 1);
            go_back();
        }
        found_.visit_last(search_.count, visit);
    }

private:
    static constexpr Rank everyone = -1;

    template <class Take>
    void for_each_taker(const Row& row, const Take& take) {
        const auto [first, second] = search_.each_rank ? owners_of(row) : std::pair(everyone, everyone);
        if (wanting_.contains(first)) {
            take(first);
        }
        if (second != first && wanting_.contains(second)) {
            take(second);
        }
    }

    void narrow_to_wanting() {
        if (search_.each_rank) {
            std::vector<RankSet::Interval> ranks;
            for (const Rank rank : wanting_) {
                ranks.push_back({.first = rank, .last = rank});
            }
            rest_.window.ranks = RankSet(std::move(ranks));
        }
    }

    void stream_forward(const std::function<void(const Row&)>& visit) {
        scan_(rest_, [&, left = search_.count](const Row& row) mutable {
            visit(row);
            return --left > 0;
        });
    }

    // When it has passed many rows of ranks that have enough, it starts again for the others alone.
    void go_forward() {
        constexpr std::uint64_t most_passed = 1U << 14U;
        for (std::optional<Time> resume = rest_.window.first; resume && !wanting_.empty();) {
            rest_.window.first = *std::exchange(resume, std::nullopt);
            std::uint64_t passed = 0;
            Time previous = rest_.window.first;
            scan_(rest_, [&](const Row& row) {
                if (std::exchange(previous, time_of(row)) != time_of(row) && passed > most_passed) {
                    resume = previous;
                    return false;
                }
                ++passed;
                for_each_taker(row, [&](Rank rank) {
                    found_.add(rank, row);
                    passed = 0;
                    if (found_.count_of(rank) == search_.count) {
                        wanting_.erase(rank);
                    }
                });
                return !wanting_.empty();
            });
            narrow_to_wanting();
        }
    }

    // Ever longer stretches, each read forward.
    void go_back() {
        Window left = rest_.window;
        for (std::uint64_t events = 1U << 12U; !wanting_.empty() && left.first <= left.last; events *= 2) {
            // A message's later end may be on its other rank.
            left.ranks = std::is_same_v<Row, MessageRow> ? RankSet() : rest_.window.ranks;
            rest_.window.last = left.last;
            rest_.window.first = step_back(*seeker_, left, events);
            take_stretch();
            if (rest_.window.first == left.first) {
                break;
            }
            left.last = rest_.window.first - 1;
            narrow_to_wanting();
        }
    }

    void take_stretch() {
        found_.begin_earlier_stretch();
        scan_(rest_, [&](const Row& row) {
            for_each_taker(row, [&](Rank rank) { found_.add(rank, row); });
            return true;
        });
        std::erase_if(wanting_, [this](Rank rank) { return found_.count_of(rank) >= search_.count; });
    }

    Seeker* seeker_;
    Filter rest_;
    Search search_;
    Scan scan_;
    std::set<Rank> wanting_;
    FoundRows<Row> found_;
};

}  // namespace

void find_events(Seeker& seeker, const Filter& filter, const Search& search,
                 const std::function<void(const EventRow&)>& visit) {
    Searcher<EventRow>(seeker, filter, search, [&](const Filter& part, const auto& take) {
        EventScan scan(seeker, part);
        for (EventRow row; scan.next(row) && take(row);) {
        }
    }).run(visit);
}

void find_states(Seeker& seeker, const Filter& filter, const Search& search, std::uint64_t least_duration,
                 const std::function<void(const StateRow&)>& visit) {
    const Time trace_end = extent_of(seeker.trace()).last;
    Searcher<StateRow>(seeker, filter, search, [&](const Filter& part, const auto& take) {
        scan_states(seeker, part, [&](const StateRow& row) {
            return distance(row.start, row.end.value_or(trace_end)) < least_duration || take(row);
        });
    }).run(visit);
}

void find_messages(Seeker& seeker, const Filter& filter, const Search& search,
                   const std::function<void(const MessageRow&)>& visit) {
    Searcher<MessageRow>(seeker, filter, search, [&](const Filter& part, const auto& take) {
        scan_messages(seeker, part, take);
    }).run(visit);
}

}  // namespace muster::trace
