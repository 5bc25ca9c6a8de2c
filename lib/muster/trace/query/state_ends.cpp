#include <muster/trace/query/state_ends.hpp>

#include <muster/base/fail.hpp>
#include <muster/trace/query/filter.hpp>

#include <map>
#include <numeric>

namespace muster::trace {
namespace {

// Follows some states through a replay. Twins cannot be told apart, but they close innermost first, so it is enough
// to count how many of them are open.
class Watch {
public:
    /// All the states are open before the events at `first`.
    Watch(std::span<const Unclosed> states, Time first) : first_(first), left_(states.size()) {
        for (const Unclosed& state : states) {
            families_[key_of(state)].ends[state.twins] = state.end;
        }
    }

    void replay(const Slice& slice, const Run& run) {
        StateStack& stack = open_.of(run.location);
        for (const Event& event : slice.events_of(run)) {
            if (event.kind() == Kind::enter) {
                stack.enter({.start = event.time, .name = event.name});
                if (Family* family = family_of(run.location, stack.states().back())) {
                    ++family->open;
                }
            } else if (const auto position = event.kind() == Kind::leave ? stack.find(event.name) : std::nullopt) {
                if (Family* family = family_of(run.location, stack.remove(*position))) {
                    close(*family, event.time);
                }
            }
        }
    }

    [[nodiscard]] bool has_all_ends() const { return left_ == 0; }
    [[nodiscard]] bool is_open(const Unclosed& state) const { return families_.at(key_of(state)).open > state.twins; }

private:
    using Key = std::tuple<Location, Time, NameId>;
    struct Family {
        std::size_t open = 0;
        std::map<std::size_t, std::optional<Time>*> ends;
    };

    static Key key_of(const Unclosed& state) { return {state.location, state.start, state.name}; }

    Family* family_of(Location location, const OpenState& state) {
        const auto found = state.start < first_ ? families_.find({location, state.start, state.name}) : families_.end();
        return found == families_.end() ? nullptr : &found->second;
    }

    void close(Family& family, Time time) {
        if (const auto found = family.ends.find(--family.open); found != family.ends.end() && time >= first_) {
            *found->second = time;
            --left_;
        }
    }

    Time first_;
    std::size_t left_;
    std::map<Key, Family> families_;
    OpenStates open_;
};

RankSet ranks_with(std::span<const Unclosed> states) {
    std::vector<RankSet::Interval> ranks;
    for (const Unclosed& state : states) {
        ranks.push_back({.first = state.location.rank, .last = state.location.rank});
    }
    return RankSet(std::move(ranks));
}

// The states end from `first` to `last`, or never. It looks at `middle` first.
void bisect(Seeker& seeker, std::vector<Unclosed> states, Time first, Time middle, Time last) {
    if (first > last) {
        fail(Fault::damaged, "the trace's checkpoints contradict its events near time {}", seconds_text(first));
    }
    const RankSet ranks = ranks_with(states);
    std::vector<Unclosed> earlier;
    std::optional<Time> reached;
    {
        Watch watch(states, first);
        SliceScan scan = scan_window(seeker, {.first = middle, .ranks = ranks, .with_open_states = true});
        std::size_t slices_past = 0;
        while (const SlicePointer slice = reached || watch.has_all_ends() ? nullptr : scan.next()) {
            for (const Run& run : slice->runs) {
                if (ranks.contains(run.location.rank)) {
                    watch.replay(*slice, run);
                }
            }
            if (slice->last_time() > middle && ++slices_past == 2) {
                reached = slice->last_time();
            }
        }
        std::erase_if(states, [](const Unclosed& state) { return state.end->has_value(); });
        std::ranges::copy_if(states, std::back_inserter(earlier), [&](const Unclosed& s) { return !watch.is_open(s); });
        std::erase_if(states, [&](const Unclosed& state) { return !watch.is_open(state); });
    }
    if (!earlier.empty()) {
        bisect(seeker, std::move(earlier), first, std::midpoint(first, middle - 1), middle - 1);
    }
    if (!states.empty() && reached) {
        // A state that outlasts the first look most often lasts to the end.
        bisect(seeker, std::move(states), *reached, middle == first ? last : std::midpoint(*reached, last), last);
    }
}

}  // namespace

void list_unclosed(Location location, const StateStack& stack,
                   const std::function<std::optional<Time>*(std::size_t)>& end_of, std::vector<Unclosed>& states) {
    std::map<std::pair<Time, NameId>, std::size_t> seen;
    for (std::size_t position = 0; position < stack.states().size(); ++position) {
        const OpenState& state = stack.states()[position];
        const std::size_t twins = seen[{state.start, state.name}]++;
        if (std::optional<Time>* end = end_of(position)) {
            states.push_back(
                {.location = location, .start = state.start, .name = state.name, .twins = twins, .end = end});
        }
    }
}

void find_ends(Seeker& seeker, std::vector<Unclosed> states, Time time) {
    if (const Time last = extent_of(seeker.trace()).last; !states.empty() && time < last) {
        bisect(seeker, std::move(states), time + 1, time + 1, last);
    }
}

}  // namespace muster::trace
