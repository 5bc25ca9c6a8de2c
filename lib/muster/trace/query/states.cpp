#include <muster/trace/query/states.hpp>

#include <muster/trace/query/state_ends.hpp>

#include <deque>

namespace muster::trace {
namespace {

// Rows come in the order of their starts, so each waits in a queue for all the earlier ones to end.
class StateQueue {
public:
    explicit StateQueue(const Filter& filter) : filter_(&filter) {}

    void replay(Slice& slice) {
        Filter{.window = {.ranks = filter_->window.ranks}, .kinds = enters_and_leaves}.apply(slice);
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
                if (Entry* entry = waiting(stack.remove(*position))) {
                    entry->row.end = event.time;
                    entry->is_settled = true;
                }
            }
        }
    }

    /// Of the states that began before `time` and are still open.
    void look_up_ends(Seeker& seeker, Time time) {
        std::vector<Unclosed> states;
        for (const auto& [location, stack] : open_.stacks()) {
            const auto end_of = [&, all = stack->states()](std::size_t position) -> std::optional<Time>* {
                Entry* entry = waiting(all[position]);
                if (entry == nullptr || entry->is_settled || entry->row.start >= time) {
                    return nullptr;
                }
                entry->is_settled = true;
                return &entry->row.end;
            };
            list_unclosed(location, *stack, end_of, states);
        }
        if (!states.empty()) {
            find_ends(seeker, std::move(states), time - 1);
        }
    }

    /// False once `visit` has had enough.
    bool emit(const std::function<bool(const StateRow&)>& visit, bool at_end) {
        for (; !entries_.empty() && (at_end || entries_.front().is_settled); entries_.pop_front(), ++first_tag_) {
            bytes_ -= sizeof(Entry) + entries_.front().row.attributes.size();
            if (!visit(entries_.front().row)) {
                return false;
            }
        }
        return true;
    }

    [[nodiscard]] std::uint64_t bytes() const { return bytes_; }

private:
    static constexpr std::uint8_t enters_and_leaves = 3;

    struct Entry {
        StateRow row;
        bool is_settled = false;
    };

    void enter(StateStack& stack, Location location, const Event& event, ByteView attributes) {
        const std::size_t depth = stack.states().size();
        const bool wanted = event.time >= filter_->window.first && event.time <= filter_->window.last &&
                            filter_->admits(event.name) && filter_->depth.value_or(depth) == depth;
        stack.enter({.start = event.time, .name = event.name, .tag = wanted ? first_tag_ + entries_.size() : 0});
        if (wanted) {
            entries_.push_back({.row = {.start = event.time,
                                        .location = location,
                                        .depth = depth,
                                        .name = event.name,
                                        .attributes = Bytes(attributes)}});
            bytes_ += sizeof(Entry) + attributes.size();
        }
    }

    Entry* waiting(const OpenState& state) {
        return state.tag < first_tag_ ? nullptr : &entries_[state.tag - first_tag_];
    }

    const Filter* filter_;
    OpenStates open_;
    std::deque<Entry> entries_;
    std::uint64_t first_tag_ = 1;
    std::uint64_t bytes_ = 0;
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
            if (state.start < filter.window.first || state.start > filter.window.last ||
                !filter.admits({.name = state.name, .packed = Event::pack(Kind::enter)}) ||
                filter.depth.value_or(depth) != depth) {
                return nullptr;
            }
            rows.push_back({.start = state.start,
                            .location = at,
                            .depth = depth,
                            .name = state.name,
                            .attributes = state.attributes});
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
    const std::uint64_t most_bytes = seeker.trace().context().memory / 4;
    // A look-up costs a few blocks. The first comes soon, for those who want one row, and later ones ever more seldom.
    std::uint64_t longest_wait = std::uint64_t{1} << 16U;
    std::uint64_t waited = 0;
    StateQueue queue(filter);
    SliceScan scan = scan_window(seeker, {.first = window.first, .ranks = window.ranks, .with_open_states = true});
    while (const SlicePointer slice = scan.next()) {
        const Time reached = slice->last_time();
        waited += slice->events.size();
        queue.replay(*slice);
        if (!queue.emit(visit, false)) {
            return;
        }
        waited = queue.bytes() == 0 ? 0 : waited;
        if (reached > window.last || waited > longest_wait || queue.bytes() > most_bytes) {
            queue.look_up_ends(seeker, reached);
            longest_wait = 2 * std::max(std::exchange(waited, 0), longest_wait / 2);
            if (!queue.emit(visit, false) || reached > window.last) {
                return;
            }
        }
    }
    queue.emit(visit, true);
}

}  // namespace muster::trace
