#include <muster/trace/analysis/stats/breakdown.hpp>

#include <muster/base/memory/sums.hpp>
#include <muster/trace/analysis/name_kinds.hpp>
#include <muster/trace/open_states.hpp>
#include <muster/trace/query/extract.hpp>

namespace muster::trace {
namespace {

class StateCounter {
public:
    StateCounter(const Trace& trace, const Filter& filter, BreakdownKeys keys, Breakdown& result)
        : names_(&trace.definitions().names),
          filter_(&filter),
          keys_(keys),
          result_(&result),
          quota_(quota_for_following(trace.context())),
          sums_(trace.context()) {
        std::map<std::string_view, NameId> first_of_category;
        for (NameId id = 0; id < names_->size(); ++id) {
            const NameId first = first_of_category.try_emplace((*names_)[id].category, id).first->second;
            stand_ins_.push_back(keys.name ? id : keys.category ? first : 0);
        }
    }

    void add(const Slice& slice) {
        quota_.require(open_.weight());
        for (const Run& run : slice.runs) {
            Thread& thread = thread_at(run.location);
            for (const Event& event : slice.events_of(run)) {
                add(thread, slice, event);
            }
        }
    }

    /// `end` is where states without a leave end.
    void finish(Time end) {
        for (auto& [location, thread] : threads_) {
            pass_time(thread, end);
            for (const OpenState& state : thread.open->states()) {
                include(thread, state, {.inclusive = distance(state.start, end), .calls = 1});
            }
        }
        while (const auto entry = sums_.next()) {
            const auto activity = static_cast<ActivityId>(entry->key);
            const bool is_last = is_bookkeeping((*names_)[result_->activities[activity].name]);
            result_->rows.add({entry->sum, groups_[entry->key >> 32U], activity, is_last ? 1U : 0U});
        }
    }

private:
    struct Thread {
        StateStack* open = nullptr;
        std::uint64_t group = 0;
        Time previous = 0;
    };

    /// As a state's tag.
    static constexpr std::uint64_t uncounted = UINT64_MAX;

    Thread& thread_at(Location location) {
        Thread& thread = threads_[location];
        if (thread.open == nullptr) {
            const Location group{keys_.rank ? location.rank : 0, keys_.thread ? location.thread : 0};
            const auto [entry, is_new] = group_numbers_.try_emplace(group, groups_.size());
            if (is_new) {
                groups_.push_back(group);
            }
            thread = {.open = &open_.of(location), .group = entry->second};
        }
        return thread;
    }

    void include(const Thread& thread, const OpenState& state, const StateSums& more) {
        if (state.tag != uncounted) {
            sums_[thread.group << 32U | state.tag].include(more);
        }
    }

    void pass_time(Thread& thread, Time now) {
        if (const Time before = std::exchange(thread.previous, now); !thread.open->states().empty() && now > before) {
            include(thread, thread.open->states().back(), {.exclusive = distance(before, now)});
        }
    }

    std::uint64_t tag_of(const Slice& slice, const Event& event) {
        // Summed with others, a profiler's own span would only blur them.
        if (!filter_->admits(event) || (!keys_.name && !keys_.category && is_bookkeeping((*names_)[event.name]))) {
            return uncounted;
        }
        const CallAttributes call = keys_.site ? CallAttributes::of(slice.attributes(event)) : CallAttributes();
        result_->has_sites = result_->has_sites || !call.site.empty();
        return result_->activities.of(stand_ins_[event.name], call);
    }

    void add(Thread& thread, const Slice& slice, const Event& event) {
        StateStack& open = *thread.open;
        if (event.kind() <= Kind::leave) {
            pass_time(thread, event.time);
        }
        if (event.kind() == Kind::enter) {
            return open.enter({.start = event.time, .name = event.name, .tag = tag_of(slice, event)});
        }
        const std::int64_t bytes = event.detail_number() != 0 ? bytes_moved(slice, event) : unknown;
        StateSums more{.bytes = static_cast<Total>(std::max<std::int64_t>(bytes, 0)),
                       .transfers = bytes >= 0 ? 1U : 0U};
        if (const auto position = event.kind() == Kind::leave ? open.find(event.name) : std::nullopt) {
            const OpenState state = open.remove(*position);
            more.inclusive = distance(state.start, event.time);
            more.calls = 1;
            include(thread, state, more);
        } else if (event.kind() != Kind::leave && bytes >= 0 && !open.states().empty()) {
            include(thread, open.states().back(), more);
        }
    }

    const std::vector<Name>* names_;
    const Filter* filter_;
    BreakdownKeys keys_;
    Breakdown* result_;
    /// For each name, the one that stands for all those which the keys do not tell from it.
    std::vector<NameId> stand_ins_;
    OpenStates open_;
    Quota quota_;
    std::unordered_map<Location, Thread, LocationHash> threads_;
    std::map<Location, std::uint64_t> group_numbers_;
    std::vector<Location> groups_;
    Sums<StateSums> sums_;
};

}  // namespace

void StateSums::include(const StateSums& other) {
    inclusive += other.inclusive;
    exclusive += other.exclusive;
    bytes += other.bytes;
    calls += other.calls;
    transfers += other.transfers;
}

bool Breakdown::Row::operator<(const Row& other) const {
    return std::tie(location, is_bookkeeping, other.sums.exclusive, activity) <
           std::tie(other.location, other.is_bookkeeping, sums.exclusive, other.activity);
}

Breakdown::Breakdown(const Trace& trace, const Filter& filter, BreakdownKeys keys)
    : activities(trace), rows(trace.context()) {
    // Rows with equal times then come by name.
    for (NameId name = 0; name < trace.definitions().names.size() && !keys.site; ++name) {
        static_cast<void>(activities.of(name));
    }
    StateCounter counter(trace, filter, keys, *this);
    for_each_slice(
        trace.context(), *extract(trace, {.window = filter.window, .threads = filter.threads}),
        [&](const Slice& slice) { counter.add(slice); }, filter.window.is_everything() ? trace.event_count() : 0);
    counter.finish(trace.summary()->total().last);
}

}  // namespace muster::trace
