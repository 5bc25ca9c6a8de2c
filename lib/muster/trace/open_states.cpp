#include <muster/trace/open_states.hpp>

#include <muster/base/fail.hpp>

#include <algorithm>

namespace muster::trace {

std::optional<std::size_t> StateStack::find_below_top(NameId name) {
    constexpr std::size_t deep = 64;
    if (counts_ && (*counts_)[name] == 0) {
        return std::nullopt;
    }
    for (std::size_t position = states_.size(); position-- > 0;) {
        if (states_[position].name == name) {
            crossings_left_ -= static_cast<std::int64_t>(states_.size() - 1 - position);
            if (crossings_left_ < 0) {
                fail(Fault::limit,
                     "the state that begins at time {} ends inside {} later ones; so many such crossings on one "
                     "thread are past the limit of {} for each state",
                     seconds_text(states_[position].start), states_.size() - 1 - position, most_crossings);
            }
            return position;
        }
    }
    if (states_.size() > deep) {
        counts_ = std::make_unique<std::unordered_map<NameId, std::size_t>>();
        for (const OpenState& state : states_) {
            ++(*counts_)[state.name];
        }
    }
    return std::nullopt;
}

// Most states close at once, and never have to be put on the stack.
void StateStack::replay(const Slice& slice, std::span<const Event> events) {
    std::array<const Event*, 64> recent;
    std::size_t count = 0;
    const auto settle = [&] {
        for (const Event* event : std::span(recent).first(std::exchange(count, 0))) {
            enter({.start = event->time, .name = event->name, .attributes = Bytes(slice.attributes(*event))});
        }
    };
    for (const Event& event : events) {
        if (event.kind() == Kind::enter) {
            if (count == recent.size()) {
                settle();
            }
            recent[count++] = &event;
        } else if (event.kind() == Kind::leave && count > 0 && recent[count - 1]->name == event.name) {
            --count;
        } else if (event.kind() == Kind::leave) {
            settle();
            if (const std::optional<std::size_t> position = find(event.name)) {
                remove(*position);
            }
        }
    }
    settle();
}

void OpenStates::replay(const Slice& slice) {
    for (const Run& run : slice.runs) {
        of(run.location).replay(slice, slice.events_of(run));
    }
}

std::vector<std::pair<Location, const StateStack*>> OpenStates::stacks() const {
    std::vector<std::pair<Location, const StateStack*>> sorted;
    sorted.reserve(stacks_.size());
    for (const auto& [location, stack] : stacks_) {
        sorted.emplace_back(location, &stack);
    }
    std::ranges::sort(sorted, {}, [](const auto& entry) { return entry.first.key(); });
    return sorted;
}

Slice OpenStates::enters() const {
    Slice slice;
    for (const auto& [location, stack] : stacks()) {
        for (const OpenState& state : stack->states()) {
            slice.add(location, state.start, Kind::enter, state.name, {}, state.attributes);
        }
    }
    return slice;
}

}  // namespace muster::trace
