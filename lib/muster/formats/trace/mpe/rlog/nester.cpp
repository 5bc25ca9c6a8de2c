#include <muster/formats/trace/mpe/rlog/nester.hpp>

#include <functional>

namespace muster::formats::rlog {

using trace::Kind;

void Nester::leave_through(trace::Slice& slice, trace::Time time) {
    for (; !open_.empty() && open_.back().end <= time; open_.pop_back()) {
        const State& state = open_.back();
        if (state.end == time && !instantaneous_.empty()) {
            add_instantaneous(slice, time, std::int64_t{state.level} + 1);
        }
        slice.add(location_, state.end, Kind::leave, state.name);
    }
}

void Nester::enter(trace::Slice& slice, trace::Time time, const State& state) {
    slice.add(location_, time, Kind::enter, state.name);
    if (open_.empty() || state.end <= open_.back().end) [[likely]] {
        open_.push_back(state);
    } else {
        open_.insert(std::ranges::upper_bound(open_, state.end, std::greater(), &State::end), state);
    }
}

// Those of `level`, with the ones of the levels right below it inside the first.
void Nester::add_instantaneous(trace::Slice& slice, trace::Time time, std::int64_t level) {
    std::int64_t below = level;
    for (; instantaneous_.contains(below); ++below) {
        slice.add(location_, time, Kind::enter, instantaneous_[below].front());
    }
    while (below-- > level) {
        const std::vector<trace::NameId> names = std::move(instantaneous_.extract(below).mapped());
        slice.add(location_, time, Kind::leave, names.front());
        for (const trace::NameId name : std::span(names).subspan(1)) {
            slice.add(location_, time, Kind::enter, name);
            slice.add(location_, time, Kind::leave, name);
        }
    }
}

void Nester::start(trace::Slice& slice, trace::Time time, std::span<State> states) {
    if (states.size() == 1 && states[0].end > time) [[likely]] {
        leave_through(slice, time);
        enter(slice, time, states[0]);
        return;
    }
    std::ranges::stable_sort(
        states, [](const State& a, const State& b) { return a.end != b.end ? a.end > b.end : a.level < b.level; });
    const auto brief = std::ranges::find(states, time, &State::end);
    for (const State& state : std::span(brief, states.end())) {
        instantaneous_[state.level].push_back(state.name);
    }
    leave_through(slice, time);
    for (const State& state : std::span(states.begin(), brief)) {
        add_instantaneous(slice, time, state.level);
        enter(slice, time, state);
    }
    while (!instantaneous_.empty()) {
        add_instantaneous(slice, time, instantaneous_.begin()->first);
    }
}

}  // namespace muster::formats::rlog
