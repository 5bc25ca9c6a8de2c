#include <trace/linear_scan.hpp>

#include <support/property.hpp>

#include <algorithm>
#include <map>

namespace muster::test {

using trace::Kind;

LinearScan::LinearScan(const Model& ordered) : state_of(ordered.size()), depth_of(ordered.size()) {
    std::map<trace::Location, std::vector<std::size_t>> open;
    std::map<std::tuple<trace::Rank, trace::Rank, int, std::string, std::uint64_t>, trace::Time> waiting;
    for (std::size_t at = 0; at < ordered.size(); ++at) {
        const ModelEvent& event = ordered[at];
        std::vector<std::size_t>& stack = open[event.location];
        if (event.kind == Kind::enter) {
            state_of[at] = states.size();
            depth_of[at] = stack.size();
            states.push_back({event.time, std::nullopt, event.location, stack.size(), event.name});
            stack.push_back(*state_of[at]);
        }
        for (std::size_t depth = stack.size(); event.kind == Kind::leave && !state_of[at] && depth-- > 0;) {
            if (states[stack[depth]].name == event.name) {
                state_of[at] = stack[depth];
                depth_of[at] = depth;
                states[stack[depth]].end = event.time;
                stack.erase(stack.begin() + static_cast<std::ptrdiff_t>(depth));
            }
        }
        if (trace::is_message(event.kind) && event.peer >= 0) {
            const bool sends = event.kind == Kind::send;
            const trace::Rank sender = sends ? event.location.rank : event.peer;
            const trace::Rank receiver = sends ? event.peer : event.location.rank;
            const auto [other, is_first] =
                waiting.try_emplace({sender, receiver, event.tag, event.communicator, event.number}, event.time);
            if (!is_first) {
                messages.push_back({sends ? event.time : other->second, sends ? other->second : event.time, sender,
                                    receiver, event.tag});
            }
        }
    }
}

Sample::Sample() : context(any_context()), shape(any_shape()) {
    shape.events = pick::one_of<int>({0, 1, 30, 500, 9000, 9000});
    shape.longest_gap = std::min<trace::Time>(shape.longest_gap, 1'000'000'000'000);
    Model model = make_model(shape, pick::seed());
    for (ModelEvent& event : model) {
        // A table does not tell the types of equal numbers apart.
        event.variant = event.kind == Kind::counter ? 0 : event.variant;
    }
    if (shape.events > 1 && pick::coin()) {
        // A rank that is inside one state from the first block on, and silent until long after the others.
        const trace::Location sleeper{.rank = shape.ranks++};
        model.push_back({.time = shape.start, .location = sleeper, .kind = Kind::enter, .name = "name 1"});
        model.push_back({.time = sorted(model).back().time + pick::one_of<trace::Time>({0, 1'000'000'000'000}),
                         .location = sleeper,
                         .kind = Kind::leave,
                         .name = "name 1"});
    }
    events = sorted(model);
    std::vector<std::string> paths = write_logs(folder, model, shape.ranks, shape.events > 500 ? 200 : 7);
    const auto form = pick::one_of<std::string>({"", "all.mtr", "all.mtr", "all.tsv"});
    if (form == "all.mtr" || (!form.empty() && shape.events > 0)) {
        const Context small_blocks{.threads = 1, .memory = 1U << 18U};
        paths = {save(open_paths(small_blocks, paths), folder / form)};
    }
    trace_ = open_paths(context, paths);
}

trace::Time Sample::any_time() const {
    if (events.empty() || pick::between(0, 9) == 0) {
        return pick::one_of<trace::Time>({trace::earliest_time, 0, trace::latest_time});
    }
    const std::int64_t last = std::ssize(events) - 1;
    const auto& event = events[std::clamp<std::int64_t>(pick::between(-last / 8, last + last / 8), 0, last)];
    return event.time + pick::between(-1, 1);
}

trace::RankSet Sample::any_ranks() const {
    const auto rank = static_cast<trace::Rank>(pick::between(0, shape.ranks - 1));
    return pick::one_of<trace::RankSet>({{},
                                         {},
                                         trace::RankSet::only(rank),
                                         trace::RankSet::only(shape.ranks - 1),
                                         trace::RankSet({{.first = rank, .last = shape.ranks - 1}})});
}

}  // namespace muster::test
