#include <muster/trace/query/states.hpp>

#include <muster/trace/query/state_ends.hpp>
#include <muster/trace/query/state_rows.hpp>

#include <deque>

namespace muster::trace {
namespace {

// Rows come in the order of their starts, so each waits in a queue for all the earlier ones to end.
class StateQueue {
public:
    StateQueue(const Context& context, const Filter& filter)
        : rows(context), filter_(&filter), quota_(quota_for_following(context)) {}

    StateRows rows;

    void replay(Slice& slice) {
        Filter{.window = {.ranks = filter_->window.ranks}, .kinds = enters_and_leaves, .threads = filter_->threads}
            .apply(slice);
        std::vector<StateStack*> stacks;
        for (const Run& run : slice.runs) {
            stacks.push_back(&open_.of(run.location));
        }
        for (const Position at : time_order(slice)) {
            const Event& event = slice.events[at.event];
            StateStack& stack = *stacks[at.run];
            if (event.kind() == Kind::enter) {
                enter(stack, slice.runs[at.run].location, event, slice.attributes(event));
            } else if (const std::optional<std::size_t> position = stack.find(event.name)) {
                rows.settle(stack.remove(*position).tag, event.time);
            }
        }
        quota_.require(open_.weight());
    }

    /// Of the states that began before `time` and are still open. With very many, reading on is the cheaper way.
    void look_up_ends(Seeker& seeker, Time time) {
        constexpr std::size_t most_open = std::size_t{1} << 16U;
        const auto stacks = open_.stacks();
        if (open_.weight() > most_open + 8 * stacks.size()) {
            return;
        }
        std::vector<Unclosed> states;
        std::deque<std::pair<std::uint64_t, std::optional<Time>>> ends;
        for (const auto& [location, stack] : stacks) {
            const auto end_of = [&, all = stack->states()](std::size_t position) -> std::optional<Time>* {
                const OpenState& state = all[position];
                const bool is_wanted = !rows.has_gone(state.tag) && state.start < time && state.start >= looked_up_to_;
                return is_wanted ? &ends.emplace_back(state.tag, std::nullopt).second : nullptr;
            };
            list_unclosed(location, *stack, end_of, states);
        }
        if (!states.empty()) {
            find_ends(seeker, std::move(states), time - 1);
        }
        for (const auto& [number, end] : ends) {
            rows.settle(number, end);
        }
        looked_up_to_ = time;
    }

private:
    static constexpr std::uint8_t enters_and_leaves = 3;

    void enter(StateStack& stack, Location location, const Event& event, ByteView attributes) {
        const std::size_t depth = stack.states().size();
        const bool wanted = event.time >= filter_->window.first && event.time <= filter_->window.last &&
                            filter_->admits(event.name) && filter_->depth.value_or(depth) == depth;
        stack.enter({.start = event.time, .name = event.name, .tag = wanted ? rows.next_number() : 0});
        if (wanted) {
            rows.push({.start = event.time,
                       .location = location,
                       .depth = depth,
                       .name = event.name,
                       .attributes = Bytes(attributes)});
        }
    }

    const Filter* filter_;
    OpenStates open_;
    Quota quota_;
    Time looked_up_to_ = earliest_time;
};

}  // namespace

std::vector<StateRow> states_at(Seeker& seeker, const Filter& filter, Time time, Ends ends) {
    if (time > extent_of(seeker.trace()).last) {
        return {};
    }
    const OpenStates open = open_after(seeker, time, filter.window.ranks);
    std::deque<StateRow> rows;
    std::vector<Unclosed> unclosed;
    for (const auto& [location, stack] : open.stacks()) {
        const auto add = [&, at = location, all = stack->states()](std::size_t depth) -> std::optional<Time>* {
            const OpenState& state = all[depth];
            if (state.start < filter.window.first || state.start > filter.window.last || !filter.admits(at) ||
                !filter.admits({.name = state.name, .packed = Event::pack(Kind::enter)}) ||
                filter.depth.value_or(depth) != depth) {
                return nullptr;
            }
            rows.push_back({.start = state.start,
                            .location = at,
                            .depth = depth,
                            .name = state.name,
                            .attributes = Bytes(state.attributes)});
            return &rows.back().end;
        };
        list_unclosed(location, *stack, add, unclosed);
    }
    if (ends == Ends::found) {
        find_ends(seeker, std::move(unclosed), time);
    }
    return {std::make_move_iterator(rows.begin()), std::make_move_iterator(rows.end())};
}

void scan_earlier_states(Seeker& seeker, Filter filter, const std::function<bool(const StateRow&)>& visit) {
    const Time first = std::exchange(filter.window.first, earliest_time);
    if (first == earliest_time || first > std::min(filter.window.last, extent_of(seeker.trace()).last)) {
        return;
    }
    std::vector<StateRow> rows = states_at(seeker, filter, first - 1, Ends::found);
    std::ranges::stable_sort(rows, {}, &StateRow::start);
    for (const StateRow& row : rows) {
        if (row.end != first && !visit(row)) {
            return;
        }
    }
}

void scan_states(Seeker& seeker, const Filter& filter, const std::function<bool(const StateRow&)>& visit) {
    const Window& window = filter.window;
    if (window.first > window.last) {
        return;
    }
    // A look-up costs a few blocks. The first comes soon, for those who want one row, and later ones ever more seldom.
    std::uint64_t longest_wait = std::uint64_t{1} << 16U;
    std::uint64_t waited = 0;
    StateQueue queue(seeker.trace().context(), filter);
    SliceScan scan = scan_window(seeker, {.first = window.first, .ranks = window.ranks, .with_open_states = true});
    while (const SlicePointer slice = scan.next()) {
        const Time reached = slice->last_time();
        waited += slice->events.size();
        queue.replay(*slice);
        if (!queue.rows.take(false, visit)) {
            return;
        }
        waited = queue.rows.empty() ? 0 : waited;
        if (reached > window.last || waited > longest_wait) {
            queue.look_up_ends(seeker, reached);
            longest_wait = 2 * std::max(std::exchange(waited, 0), longest_wait / 2);
            if (!queue.rows.take(false, visit) || (reached > window.last && queue.rows.empty())) {
                return;
            }
        }
    }
    std::ignore = queue.rows.take(true, visit);
}

}  // namespace muster::trace
