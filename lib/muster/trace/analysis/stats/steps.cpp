#include <muster/trace/analysis/stats/steps.hpp>

#include <muster/base/memory/paged_map.hpp>
#include <muster/trace/open_states.hpp>

namespace muster::trace {
namespace {

struct StepSeries {
    Location location;
    NameId name;

    auto operator<=>(const StepSeries&) const = default;
};

}  // namespace

Steps::Steps(const Trace& trace, const Filter& filter) : in_order_(trace.context()) {
    const Context& context = trace.context();
    if (!filter.names.empty() && std::ranges::count(filter.names, true) == 0) {
        return;
    }
    RecordSorter<State, ByStep> by_step(context);
    PagedMap<StepSeries, std::uint64_t> counts(context);
    OpenStates open;
    Quota quota = quota_for_following(context);
    // Those before the window count too, so that a step has one index on all ranks.
    Filter from_start = filter;
    from_start.window.first = earliest_time;
    for_each_slice(context, *select_events(trace, from_start), [&](const Slice& slice) {
        for (const Run& run : slice.runs) {
            StateStack& stack = open.of(run.location);
            for (const Event& event : slice.events_of(run)) {
                if (event.kind() == Kind::enter) {
                    stack.enter(
                        {.start = event.time, .name = event.name, .tag = counts.at({run.location, event.name})++});
                } else if (const auto place = event.kind() == Kind::leave ? stack.find(event.name) : std::nullopt) {
                    if (const OpenState state = stack.remove(*place); state.start >= filter.window.first) {
                        by_step.add(
                            {state.start, state.tag, state.name, run.location.rank, distance(state.start, event.time)});
                    }
                }
            }
        }
        quota.require(open.weight());
    });
    for (std::optional<State> first; const State* const state = by_step.next();) {
        first = first && first->step() == state->step() ? *first : *state;
        in_order_.add({first->start, state->index, state->name, state->rank, state->duration});
    }
}

void Steps::for_each(const std::function<void(const Step&)>& visit) {
    for (const State* state = in_order_.next(); state != nullptr;) {
        Step step{.name = state->name, .index = state->index};
        for (; state != nullptr && state->step() == std::tie(step.name, step.index); state = in_order_.next()) {
            if (step.ranks.empty() || step.ranks.back().rank != state->rank) {
                step.ranks.push_back({state->rank, state->duration});
            }
        }
        visit(step);
    }
}

}  // namespace muster::trace
