#include <muster/trace/clocks/sync/fit.hpp>

#include <muster/base/wide.hpp>
#include <muster/trace/clocks/sync/circle_fit.hpp>
#include <muster/trace/clocks/sync/digraph.hpp>

#include <algorithm>
#include <ranges>

namespace muster::trace::sync {
namespace {

// Negative if a bound is broken.
Time slack_of(const Link& link, ShiftPlan& plan) {
    Wide least = latest_time;
    for (const Bound& bound : link.bounds()) {
        least = std::min(least, Wide{plan[link.receiver].map(bound.received)} - plan[link.sender].map(bound.sent));
    }
    return static_cast<Time>(std::max<Wide>(least, -latest_time));
}

double doubt_with_drift(const Link& link, const Extent& span, ShiftPlan& plan) {
    const double length = static_cast<double>(distance(span.first, span.last)) + 1;
    SlackByThirds slack;
    for (const Bound& bound : link.bounds()) {
        slack.add(
            static_cast<double>(Wide{bound.sent} - span.first) / length,
            static_cast<double>(Wide{plan[link.receiver].map(bound.received)} - plan[link.sender].map(bound.sent)));
    }
    return slack.doubt(length);
}

// For each of `count` ranks, the share of its links that are broken. `arcs` are those of the links.
std::vector<double> suspicion_of(std::size_t count, std::span<const Link> links, std::span<const Arc> arcs) {
    std::vector<double> broken(count);
    std::vector<double> all(count);
    for (std::size_t i = 0; i < links.size(); ++i) {
        for (const std::size_t node : {arcs[i].from, arcs[i].to}) {
            broken[node] += links[i].holds() ? 0 : 1;
            ++all[node];
        }
    }
    std::ranges::transform(broken, all, broken.begin(),
                           [](double some, double of) { return some / std::max(of, 1.0); });
    return broken;
}

struct LinkedCircle : Circle {
    /// Links from and to other circles, each with that one's number.
    std::vector<std::pair<const Link*, std::size_t>> incoming;
    std::vector<std::pair<const Link*, std::size_t>> outgoing;
    bool leads_to_reference = false;
};

// Traffic one way gives a bound and no estimate, so each circle moves only as far as it must, away from the reference.
void part_circles(std::vector<LinkedCircle>& circles, std::size_t reference, ShiftPlan& plan) {
    const auto move = [&](const Circle& circle, Time offset) {
        // A nanosecond more, since no message takes no time.
        offset += offset > 0 && offset < latest_time ? 1 : offset < 0 ? -1 : 0;
        for (const Rank rank : circle.ranks) {
            add_offset(plan[rank], offset);
        }
    };
    circles[reference].leads_to_reference = true;
    for (LinkedCircle& circle : std::views::reverse(circles)) {
        Time least = 0;
        for (const auto& [link, other] : circle.outgoing) {
            if (circles[other].leads_to_reference) {
                circle.leads_to_reference = true;
                least = std::min(least, slack_of(*link, plan));
            }
        }
        move(circle, least);
    }
    for (const LinkedCircle& circle : circles) {
        Time least = 0;
        for (const auto& [link, other] : circle.incoming) {
            least = std::min(least, slack_of(*link, plan));
        }
        move(circle, -least);
    }
}

}  // namespace

Fit fit_clocks(std::span<const Rank> ranks, Bounds& bounds) {
    const auto node_of = [&](Rank rank) {
        return static_cast<std::size_t>(std::ranges::lower_bound(ranks, rank) - ranks.begin());
    };
    const std::span<const Link> links = bounds.links();
    std::vector<Arc> arcs;
    std::ranges::transform(links, std::back_inserter(arcs),
                           [&](const Link& link) { return Arc{node_of(link.sender), node_of(link.receiver)}; });
    const std::vector<std::size_t> numbers = strong_components(ranks.size(), arcs);
    std::vector<LinkedCircle> circles(ranks.size());
    const std::vector<double> suspicion = suspicion_of(ranks.size(), links, arcs);
    Fit fit;
    for (std::size_t node = 0; node < ranks.size(); ++node) {
        circles[numbers[node]].ranks.push_back(ranks[node]);
        circles[numbers[node]].suspicion.push_back(suspicion[node]);
        fit.clocks.push_back({.rank = ranks[node]});
    }
    for (std::size_t i = 0; i < links.size(); ++i) {
        const std::size_t from = numbers[arcs[i].from];
        const std::size_t to = numbers[arcs[i].to];
        if (from == to) {
            circles[from].links.push_back(&links[i]);
        } else {
            circles[from].outgoing.emplace_back(&links[i], to);
            circles[to].incoming.emplace_back(&links[i], from);
        }
        fit.clocks[arcs[i].from].basis = fit.clocks[arcs[i].to].basis = Basis::bound;
    }
    if (bounds.spans().empty()) {
        return fit;
    }
    const std::size_t reference = node_of(bounds.spans().begin()->first);
    circles[numbers[reference]].has_reference = true;
    for (const Circle& circle : circles) {
        fit.meets_all_bounds = fit_circle(circle, bounds.spans(), fit.plan) && fit.meets_all_bounds;
    }
    part_circles(circles, numbers[reference], fit.plan);

    // A bound that stays broken leaves as much doubt as it is broken by.
    const bool drifts = std::ranges::any_of(fit.plan, [](const auto& entry) { return !entry.second.is_constant(); });
    for (std::size_t i = 0; i < links.size(); ++i) {
        arcs[i].length = drifts ? doubt_with_drift(links[i], bounds.spans().at(links[i].sender), fit.plan)
                                : std::abs(static_cast<double>(slack_of(links[i], fit.plan)));
    }
    for (std::size_t node = 0; const double uncertainty : remoteness(ranks.size(), arcs, reference)) {
        if (ClockEstimate& clock = fit.clocks[node++]; uncertainty < 0x1p63) {
            clock.basis = &clock == &fit.clocks[reference] ? Basis::reference : Basis::traffic;
            clock.uncertainty = static_cast<Time>(uncertainty);
        }
    }
    std::erase_if(fit.plan,
                  [](const auto& entry) { return entry.second.constant == 0 && entry.second.table.points().empty(); });
    return fit;
}

}  // namespace muster::trace::sync
