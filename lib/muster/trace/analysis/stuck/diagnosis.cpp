#include <muster/trace/analysis/stuck/diagnosis.hpp>

#include <muster/trace/clocks/sync/digraph.hpp>
#include <muster/trace/time.hpp>

#include <map>
#include <set>

namespace muster::trace {
namespace {

using Standings = std::vector<Standing>;
/// Places in the standings.
using Places = std::vector<std::size_t>;

// A launcher ends the other ranks within moments of each other.
constexpr std::uint64_t clear_lead = nanoseconds_per_second / 2;

// A rank in MPI_Finalize waits for all that are not, unless one of those needs it: then it has left them too early.
void add_waits_in_finalize(Standings& all, const Definitions& definitions) {
    const auto finalizes = [&](const Standing& one) {
        return one.is_in_call && definitions.names[one.call].text == "MPI_Finalize";
    };
    std::set<SharedRanks> lists;
    std::vector<Rank> busy;
    for (const Standing& one : all) {
        lists.insert(one.waits_for);
        if (!finalizes(one) && one.fate != Fate::finished) {
            busy.push_back(one.rank);
        }
    }
    lists.erase(nullptr);
    std::set<Rank> needed;
    for (const SharedRanks& list : lists) {
        needed.insert(list->begin(), list->end());
    }
    const SharedRanks shared = busy.empty() ? nullptr : std::make_shared<const std::vector<Rank>>(std::move(busy));
    for (Standing& one : all) {
        one.waits_for = finalizes(one) && !needed.contains(one.rank) ? shared : one.waits_for;
    }
}

// Its first nodes are the ranks. The others are the lists that they wait for, so that it grows only with those.
class WaitGraph {
public:
    WaitGraph(const Standings& all, bool with_alternatives) : ranks_(all.size()) {
        std::map<SharedRanks, std::size_t> lists;
        for (std::size_t place = 0; place < all.size(); ++place) {
            if (!all[place].waits_for || (all[place].waits_for_any && !with_alternatives)) {
                continue;
            }
            const auto [list, is_new] = lists.try_emplace(all[place].waits_for, ranks_ + lists.size());
            arcs_.push_back({.from = place, .to = list->second});
            for (const Rank rank : is_new ? std::span(*list->first) : std::span<const Rank>()) {
                if (const auto found = std::ranges::lower_bound(all, rank, {}, &Standing::rank);
                    found != all.end() && found->rank == rank) {
                    arcs_.push_back({.from = list->second, .to = static_cast<std::size_t>(found - all.begin())});
                }
            }
        }
        components_ = sync::strong_components(ranks_ + lists.size(), arcs_);
    }

    struct Component {
        Places ranks;
        bool is_cycle = false;
        bool is_awaited = false;
        bool waits_for_others = false;
    };

    [[nodiscard]] std::map<std::size_t, Component> components() const {
        std::map<std::size_t, Component> all;
        for (std::size_t place = 0; place < ranks_; ++place) {
            all[components_[place]].ranks.push_back(place);
        }
        for (const sync::Arc& arc : arcs_) {
            Component& from = all[components_[arc.from]];
            Component& to = all[components_[arc.to]];
            (&from == &to ? from.is_cycle : from.waits_for_others) = true;
            to.is_awaited = true;
        }
        std::erase_if(all, [](const auto& entry) { return entry.second.ranks.empty(); });
        return all;
    }

private:
    std::size_t ranks_;
    std::vector<sync::Arc> arcs_;
    std::vector<std::size_t> components_;
};

// The ranks that brought the job down. One that had long been waiting when it ended was only a victim.
Places failures_among(const Standings& all) {
    Time last_end = earliest_time;
    for (const Standing& one : all) {
        last_end = one.fate != Fate::missing ? std::max(last_end, one.until) : last_end;
    }
    const bool goes_on = std::ranges::count(all, Fate::running, &Standing::fate) > 0;
    Places failed;
    for (std::size_t place = 0; place < all.size(); ++place) {
        const Standing& one = all[place];
        const bool was_stuck = one.waits_for && !one.has_partners && one.duration() > 2 * clear_lead;
        const bool is_early = one.fate == Fate::killed && distance(one.until, last_end) > clear_lead;
        const bool has_cause = one.fate == Fate::crashed || one.fate == Fate::aborted || one.fate == Fate::exited;
        // A watchdog may abort a rank that hangs, but a fault is its own.
        const bool has_fault = one.fate == Fate::crashed && one.cause != "SIGABRT";
        if (has_fault || (has_cause && !was_stuck) || (is_early && (goes_on || !was_stuck))) {
            failed.push_back(place);
        }
    }
    if (failed.empty()) {
        return failed;
    }
    // MPI and signal handlers end the others in turn. Only those that end just as the first did have failed too.
    const auto moment = [](const Standing& one) { return one.fate == Fate::aborted ? one.since : one.until; };
    const Standing& first =
        all[*std::ranges::min_element(failed, {}, [&](std::size_t place) { return moment(all[place]); })];
    std::erase_if(failed, [&](std::size_t place) {
        const Standing& one = all[place];
        return std::tie(one.fate, one.cause, one.is_in_call, one.call, one.site) !=
               std::tie(first.fate, first.cause, first.is_in_call, first.call, first.site);
    });
    return failed;
}

// Where nobody waits, each rank is a chain by itself. But MPI ends a job for an error in a call, as for a buffer that
// is too short, so a call that had all it needed and never returned comes first.
Places suspects_among(const Standings& all) {
    Places unfinished;
    Places served;
    for (std::size_t place = 0; place < all.size(); ++place) {
        if (all[place].fate != Fate::finished) {
            unfinished.push_back(place);
        }
        if (all[place].fate == Fate::killed && all[place].has_partners) {
            served.push_back(place);
        }
    }
    return served.empty() ? unfinished : served;
}

class CulpritSearch {
public:
    explicit CulpritSearch(const Standings& all) : all_(&all) {
        for (const auto& [number, component] : WaitGraph(all, false).components()) {
            if (component.is_cycle) {
                add_cycle(component.ranks);
            }
        }
        if (Places failures = failures_among(all); !failures.empty()) {
            ends = std::move(failures);
            return;
        }
        for (const auto& [number, component] : WaitGraph(all, true).components()) {
            const auto is_known = [this](std::size_t place) { return in_cycles_.contains(place); };
            if (component.waits_for_others || !component.is_awaited || std::ranges::any_of(component.ranks, is_known)) {
                continue;
            }
            component.is_cycle ? add_cycle(component.ranks) : ends.push_back(component.ranks.front());
        }
        if (in_cycles_.empty() && ends.empty()) {
            ends = suspects_among(all);
        }
    }

    std::vector<Places> cycles;
    Places ends;

private:
    // Logs are read, and ranks are killed, one after the other. So only waits at one moment make a deadlock.
    void add_cycle(const Places& places) {
        in_cycles_.insert(places.begin(), places.end());
        Time last_start = earliest_time;
        for (const std::size_t place : places) {
            last_start = std::max(last_start, (*all_)[place].since);
        }
        Places earlier = places;
        std::erase_if(earlier, [&](std::size_t place) { return (*all_)[place].until >= last_start; });
        if (earlier.empty()) {
            cycles.push_back(places);
        }
        std::ranges::copy_if(earlier, std::back_inserter(ends),
                             [&](std::size_t place) { return (*all_)[place].fate != Fate::running; });
    }

    const Standings* all_;
    std::set<std::size_t> in_cycles_;
};

}  // namespace

Diagnosis::Diagnosis(const Trace& trace, bool is_whole) : standings(standings_of(trace, is_whole)) {
    if (has_ended_well()) {
        return;
    }
    add_waits_in_finalize(standings, trace.definitions());
    const CulpritSearch search(standings);
    const auto ranks_at = [this](const Places& places) {
        std::vector<Rank> ranks;
        std::ranges::transform(places, std::back_inserter(ranks),
                               [this](std::size_t at) { return standings[at].rank; });
        std::ranges::sort(ranks);
        return ranks;
    };
    std::ranges::transform(search.cycles, std::back_inserter(cycles), ranks_at);
    std::ranges::sort(cycles);
    ends = ranks_at(search.ends);
    std::set<Rank> all(ends.begin(), ends.end());
    for (const std::vector<Rank>& cycle : cycles) {
        all.insert(cycle.begin(), cycle.end());
    }
    culprits.assign(all.begin(), all.end());
    for (const Standing& one : standings) {
        if (one.waits_for && !all.contains(one.rank)) {
            waiting.push_back(one.rank);
        }
    }
}

bool Diagnosis::has_ended_well() const {
    return std::ranges::all_of(
        standings, [](const Standing& one) { return one.fate == Fate::finished || one.fate == Fate::missing; });
}

const Standing& Diagnosis::of(Rank rank) const {
    return *std::ranges::lower_bound(standings, rank, {}, &Standing::rank);
}

}  // namespace muster::trace
