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

// Where drifts were fitted, a bound says little of times far from it. What holds in the first and the last third of
// the sender's span holds three times as loosely at its ends.
double doubt_with_drift(const Link& link, const Extent& span, ShiftPlan& plan) {
    const std::uint64_t length = distance(span.first, span.last);
    double least = HUGE_VAL;
    std::array<double, 2> at_ends{HUGE_VAL, HUGE_VAL};
    for (const Bound& bound : link.bounds()) {
        const double slack = std::abs(
            static_cast<double>(Wide{plan[link.receiver].map(bound.received)} - plan[link.sender].map(bound.sent)));
        least = std::min(least, slack);
        if (const std::uint64_t third = distance(span.first, std::max(bound.sent, span.first)) / (length / 3 + 1);
            third != 1) {
            at_ends.at(third / 2) = std::min(at_ends.at(third / 2), slack);
        }
    }
    return std::min(3 * std::ranges::max(at_ends), least + 2 * highest_usual_drift * static_cast<double>(length));
}

struct Circle {
    std::vector<Rank> ranks;
    std::vector<const Link*> links;
    /// Links from and to other circles, each with that one's number.
    std::vector<std::pair<const Link*, std::size_t>> incoming;
    std::vector<std::pair<const Link*, std::size_t>> outgoing;
    bool leads_to_reference = false;
};

// Traffic one way gives a bound and no estimate, so each circle moves only as far as it must, away from the reference.
void part_circles(std::vector<Circle>& circles, std::size_t reference, ShiftPlan& plan) {
    const auto move = [&](const Circle& circle, Time offset) {
        for (const Rank rank : circle.ranks) {
            add_offset(plan[rank], offset);
        }
    };
    circles[reference].leads_to_reference = true;
    for (Circle& circle : std::views::reverse(circles)) {
        Time least = 0;
        for (const auto& [link, other] : circle.outgoing) {
            if (circles[other].leads_to_reference) {
                circle.leads_to_reference = true;
                least = std::min(least, slack_of(*link, plan));
            }
        }
        move(circle, least);
    }
    for (const Circle& circle : circles) {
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
    std::vector<Circle> circles(ranks.size());
    Fit fit;
    for (std::size_t node = 0; node < ranks.size(); ++node) {
        circles[numbers[node]].ranks.push_back(ranks[node]);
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
    for (const Circle& circle : circles) {
        fit.meets_all_bounds = fit_circle(circle.ranks, circle.links, bounds.spans(), fit.plan) && fit.meets_all_bounds;
    }
    const std::size_t reference = node_of(bounds.spans().begin()->first);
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
