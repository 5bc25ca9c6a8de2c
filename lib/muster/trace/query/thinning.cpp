#include <muster/trace/query/thinning.hpp>

#include <muster/base/memory/record_sorter.hpp>
#include <muster/trace/merge/parts.hpp>
#include <muster/trace/merge/sorter.hpp>
#include <muster/trace/open_states.hpp>

namespace muster::trace {
namespace {

struct KeptEnter {
    Time time;
    Location location;
    /// Among the enters of its location.
    std::uint64_t number;

    auto operator<=>(const KeptEnter&) const = default;
};

// A state's duration is known only at its end, so this takes a pass of its own.
void find_kept(const Trace& trace, const Filter& filter, const Thinning& thinning, RecordSorter<KeptEnter>& kept) {
    constexpr std::uint64_t too_deep = UINT64_MAX;
    OpenStates open;
    Quota quota = quota_for_following(trace.context());
    std::unordered_map<Location, std::uint64_t, LocationHash> counts;
    const auto judge = [&](Location location, const OpenState& state, Time end) {
        if (state.tag != too_deep && distance(state.start, end) >= thinning.least_duration) {
            kept.add({state.start, location, state.tag});
        }
    };
    for_each_slice(trace.context(), *select_events(trace, filter), [&](const Slice& slice) {
        for (const Run& run : slice.runs) {
            StateStack& stack = open.of(run.location);
            std::uint64_t& count = counts[run.location];
            for (const Event& event : slice.events_of(run)) {
                if (event.kind() == Kind::enter) {
                    const bool is_shown = stack.states().size() <= thinning.most_depth;
                    stack.enter({.start = event.time, .name = event.name, .tag = is_shown ? count : too_deep});
                    ++count;
                } else if (const auto place = event.kind() == Kind::leave ? stack.find(event.name) : std::nullopt) {
                    judge(run.location, stack.remove(*place), event.time);
                }
            }
        }
        quota.require(open.weight());
    });
    for (const auto& [location, stack] : open.stacks()) {
        for (const OpenState& state : stack->states()) {
            judge(location, state, trace.summary()->total().last);
        }
    }
}

class Thinner {
public:
    explicit Thinner(RecordSorter<KeptEnter>& kept) : kept_(&kept), next_(kept.next()) {}

    void copy(const Slice& slice, Slice& batch) {
        std::vector<bool> stays(slice.events.size());
        for (const Position at : time_order(slice)) {
            stays[at.event] = keeps(slice.runs[at.run].location, slice.events[at.event]);
        }
        for (const Run& run : slice.runs) {
            for (std::uint32_t at = run.begin; at < run.end; ++at) {
                if (stays[at]) {
                    batch.add(run.location, slice, slice.events[at]);
                }
            }
        }
    }

private:
    bool keeps(Location location, const Event& event) {
        if (event.kind() > Kind::leave) {
            return true;
        }
        auto& [stack, count] = threads_[location];
        if (event.kind() == Kind::leave) {
            const std::optional<std::size_t> place = stack.find(event.name);
            return !place || stack.remove(*place).tag != 0;
        }
        const KeptEnter own{event.time, location, count++};
        const bool is_kept = next_ != nullptr && *next_ == own;
        next_ = is_kept ? kept_->next() : next_;
        stack.enter({.start = event.time, .name = event.name, .tag = is_kept ? 1U : 0U});
        return is_kept;
    }

    RecordSorter<KeptEnter>* kept_;
    const KeptEnter* next_;
    std::unordered_map<Location, std::pair<StateStack, std::uint64_t>, LocationHash> threads_;
};

}  // namespace

Trace thinned(const Trace& trace, const RankSet& ranks, const Thinning& thinning) {
    const Context& context = trace.context();
    const Filter filter{.window = {.ranks = ranks}};
    // Each has a stack in either pass, and its share of the sorter.
    Quota threads(context, "threads", 1024);
    threads.require(std::ranges::count_if(
        trace.definitions().locations, [&](const LocationInfo& info) { return ranks.contains(info.location.rank); }));
    RecordSorter<KeptEnter> kept(context);
    find_kept(trace, filter, thinning, kept);

    Thinner thinner(kept);
    const StreamPointer events = select_events(trace, filter);
    auto sorter = std::make_unique<Sorter>(context, std::make_shared<Spill>(context));
    sorter->read([&](Slice& batch, std::size_t bytes) {
        while (batch.size_in_bytes() < bytes) {
            const SliceTask task = events->next();
            if (!task) {
                return false;
            }
            thinner.copy(*task(), batch);
        }
        return true;
    });
    Part part{.format = trace.format(),
              .definitions = trace.definitions(),
              .summary = sorter->summary(),
              .is_merged = true,
              .source = std::move(sorter)};
    return merge_parts(context, [&](const Context&, const AddPart& add) { add(std::move(part)); });
}

}  // namespace muster::trace
