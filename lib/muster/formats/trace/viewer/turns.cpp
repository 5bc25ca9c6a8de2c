#include <muster/formats/trace/viewer/turns.hpp>

#include <muster/base/memory/paged_map.hpp>

#include <set>

namespace muster::formats::viewer {

void Turns::wait(const Place& waiter, const Place& awaited) {
    if (waiter.time == awaited.time && waiter.location != awaited.location) {
        waits_.add({.waiter = waiter, .awaited_tag = awaited.tag, .awaited_location = awaited.location});
    }
}

// Runs a location up to its goal. Where it has to wait, the awaited event becomes the goal of the other location.
void Turns::settle() {
    PagedMap<Wait, bool> unsettled(*context_);
    while (const Wait* wait = waits_.next()) {
        unsettled.at(*wait) = true;
    }
    const auto first_before = [&](const Place& goal) -> std::optional<Wait> {
        const auto first = unsettled.first_from({.waiter = {.time = goal.time, .location = goal.location}});
        return first && first->key.waiter <= goal ? std::optional(first->key) : std::nullopt;
    };
    std::uint64_t turn = 0;
    std::vector<Place> goals;
    std::set<trace::Location> running;
    while (const auto first = unsettled.first_from({.waiter = {.time = trace::earliest_time}})) {
        goals.push_back(first->key.waiter);
        while (!goals.empty()) {
            const Place goal = goals.back();
            const std::optional<Wait> wait = first_before(goal);
            if (!wait) {
                running.erase(goal.location);
                goals.pop_back();
                continue;
            }
            running.insert(goal.location);
            const Place awaited{.time = goal.time, .location = wait->awaited_location, .tag = wait->awaited_tag};
            if (!running.contains(awaited.location) && first_before(awaited)) {
                goals.push_back(awaited);
            } else {
                turns_.add({.tag = wait->waiter.tag, .turn = ++turn});
                unsettled.erase(*wait);
            }
        }
    }
    next_ = turns_.next();
}

void Deferred::add(std::uint64_t turn, ByteView bytes) {
    pieces_.add({.turn = turn, .offset = bytes_.append(bytes).offset, .size = bytes.size()});
}

bool Deferred::take(std::string& out) {
    const Piece* piece = pieces_.next();
    if (piece != nullptr) {
        out += as_text(bytes_.read({.offset = piece->offset, .size = piece->size}));
    }
    return piece != nullptr;
}

}  // namespace muster::formats::viewer
