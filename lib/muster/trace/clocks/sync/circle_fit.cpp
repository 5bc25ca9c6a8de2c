#include <muster/trace/clocks/sync/circle_fit.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/wide.hpp>
#include <muster/trace/clocks/sync/digraph.hpp>
#include <muster/trace/clocks/sync/solver.hpp>

#include <algorithm>
#include <cmath>

namespace muster::trace::sync {
namespace {

// What rounding to nanoseconds can cost.
constexpr double tolerance = 1;

struct Misfit {
    std::size_t groups = 0;
    double amount = 0;

    // One wrong match can outweigh all the rest in amount, and crooked clocks leave as many groups as ever.
    [[nodiscard]] bool is_far_below(const Misfit& other) const {
        return 2 * groups < other.groups || 2 * amount < other.amount;
    }
};

class CircleFit {
public:
    CircleFit(std::span<const Rank> ranks, std::span<const Link* const> links, const std::map<Rank, Extent>& spans)
        : ranks_(ranks), links_(links), bases_(ranks.size()) {
        std::ranges::transform(ranks, std::back_inserter(spans_), [&](Rank rank) { return spans.at(rank); });
        choose_bases();
        make_groups();
    }

    bool run(ShiftPlan& plan) {
        std::vector<Line> unmoved;
        std::ranges::transform(bases_, std::back_inserter(unmoved),
                               [](Wide base) { return Line{-static_cast<double>(base)}; });
        bool drifts = false;
        std::vector<Line> lines(ranks_.size());
        solve(stretches_, lines);
        if (std::vector<Line> tilted = lines; misfit_of(lines).groups > 0) {
            solve(with_tilts(stretches_, tilted), tilted);
            if (misfit_of(tilted).is_far_below(misfit_of(lines))) {
                lines = std::move(tilted);
                drifts = true;
            }
        }
        const Misfit rest = misfit_of(lines);
        if (rest.groups > 0 && !rest.is_far_below(misfit_of(unmoved))) {
            return false;
        }
        excuse_misfits(lines);
        level_ends(lines);
        solve(drifts ? with_tilts(wholes_, lines) : wholes_, lines, true);
        const std::vector<bool> stays = those_that_can_stay(lines, unmoved);
        for (std::size_t clock = 0; clock < ranks_.size(); ++clock) {
            if (!stays[clock]) {
                plan[ranks_[clock]] = shift_of(clock, lines[clock]);
            }
        }
        return rest.groups == 0;
    }

private:
    [[nodiscard]] std::size_t clock_of(Rank rank) const {
        return std::ranges::lower_bound(ranks_, rank) - ranks_.begin();
    }
    [[nodiscard]] double half_span(std::size_t clock) const {
        return std::max(static_cast<double>(distance(spans_[clock].first, spans_[clock].last)) / 2, 1.0);
    }
    [[nodiscard]] double position(std::size_t clock, Time time) const {
        return static_cast<double>(Wide{time} - spans_[clock].first) / half_span(clock) - 1;
    }

    // Clocks may be decades apart, which a double cannot hold to the nanosecond. So whole numbers take them most of
    // the way, along a tree of links.
    void choose_bases() {
        std::vector<std::vector<const Link*>> outgoing(ranks_.size());
        for (const Link* link : links_) {
            outgoing[clock_of(link->sender)].push_back(link);
        }
        std::vector<bool> is_reached(ranks_.size());
        is_reached[0] = true;
        std::vector<std::size_t> queue{0};
        for (std::size_t done = 0; done < queue.size(); ++done) {
            for (const Link* link : outgoing[queue[done]]) {
                if (const std::size_t next = clock_of(link->receiver); !is_reached[next]) {
                    const Bound& typical = link->bounds()[link->bounds().size() / 2];
                    is_reached[next] = true;
                    bases_[next] = bases_[queue[done]] + typical.sent - typical.received;
                    queue.push_back(next);
                }
            }
        }
    }

    void make_groups() {
        constraints_.reserve(links_.size());
        for (const Link* link : links_) {
            const std::size_t sender = clock_of(link->sender);
            const std::size_t receiver = clock_of(link->receiver);
            std::vector<Constraint>& own = constraints_.emplace_back();
            std::vector<std::size_t> starts;
            for (const Bound& bound : link->bounds()) {
                if (own.empty() || link->stretch_of(bound) != link->stretch_of(link->bounds()[own.size() - 1])) {
                    starts.push_back(own.size());
                }
                own.push_back({static_cast<double>(bases_[receiver] + bound.received - bases_[sender] - bound.sent),
                               position(sender, bound.sent), position(receiver, bound.received)});
            }
            wholes_.push_back({sender, receiver, own});
            starts.push_back(own.size());
            for (std::size_t i = 1; i < starts.size(); ++i) {
                stretches_.push_back(
                    {sender, receiver, std::span(own).subspan(starts[i - 1], starts[i] - starts[i - 1])});
            }
        }
    }

    // Lets clocks drift. Where the bounds leave that open, it is held to what real clocks do, as by one more bound. A
    // drift shows only over a time in which the clock is bounded from both sides.
    [[nodiscard]] std::vector<ConstraintGroup> with_tilts(std::vector<ConstraintGroup> groups,
                                                          std::span<const Line> lines) {
        std::vector<std::array<Extent, 2>> bounded(ranks_.size());
        for (const Link* link : links_) {
            for (const Bound& bound : {link->bounds().front(), link->bounds().back()}) {
                bounded[clock_of(link->sender)][0].include({1, bound.sent, bound.sent});
                bounded[clock_of(link->receiver)][1].include({1, bound.received, bound.received});
            }
        }
        // The tighter a bound looks, the further the centre stays from it.
        constexpr double weight = 0.125;
        tilt_limits_.resize(ranks_.size());
        for (std::size_t clock = 1; clock < ranks_.size(); ++clock) {
            const auto& [above, below] = bounded[clock];
            const Wide both = Wide{std::min(above.last, below.last)} - std::max(above.first, below.first);
            const Wide either = Wide{std::max(above.last, below.last)} - std::min(above.first, below.first);
            if (8 * both > either) {
                const double limit = std::max(
                    {highest_usual_drift * half_span(clock), 1.5 * std::abs(lines[clock].tilt), 16 * tolerance});
                tilt_limits_[clock] = {{{limit * weight, 0, weight}, {limit * weight, 0, -weight}}};
                groups.push_back({clock, clock, tilt_limits_[clock]});
            }
        }
        return groups;
    }

    [[nodiscard]] Misfit misfit_of(std::span<const Line> lines) const {
        Misfit misfit;
        for (const ConstraintGroup& group : stretches_) {
            if (const double slack = group.slack(lines); slack < -tolerance) {
                ++misfit.groups;
                misfit.amount -= slack;
            }
        }
        return misfit;
    }

    // What no line can mend is left to the logical clock. It counts as just like the other stretches of its link,
    // or as loose if it is grossly wrong.
    void excuse_misfits(std::span<const Line> lines) {
        std::vector<double> sizes;
        std::ranges::transform(stretches_, std::back_inserter(sizes),
                               [&](const ConstraintGroup& group) { return std::abs(group.slack(lines)); });
        std::ranges::nth_element(sizes, sizes.begin() + std::ssize(sizes) / 2);
        const double gross = 20 * sizes[sizes.size() / 2];
        for (auto first = stretches_.begin(); first != stretches_.end();) {
            const auto end = std::find_if(first, stretches_.end(), [&](const ConstraintGroup& other) {
                return other.sender != first->sender || other.receiver != first->receiver;
            });
            std::vector<double> slacks;
            std::transform(first, end, std::back_inserter(slacks),
                           [&](const ConstraintGroup& group) { return group.slack(lines); });
            const double usual = std::max(std::ranges::max(slacks), tolerance);
            for (const double slack : slacks) {
                for (Constraint& constraint : (first++)->constraints) {
                    constraint.delay += slack < -tolerance ? (-slack > gross ? gross : usual) - slack : 0;
                }
            }
        }
    }

    // Puts both ends of each bound at one instant. Otherwise a drift that many clocks share stretches the delays
    // between them, and the centre would use up every loose bound for that gain of picoseconds.
    void level_ends(std::span<const Line> lines) {
        for (const ConstraintGroup& link : wholes_) {
            for (Constraint& constraint : link.constraints) {
                const double ahead =
                    ConstraintGroup{link.sender, link.receiver, {&constraint, 1}}.slack(lines) / half_span(link.sender);
                constraint.sent += ahead;
                constraint.delay += ahead * lines[link.sender].tilt;
            }
        }
    }

    // Those that would move by no more than is uncertain, unless a bound would then break.
    [[nodiscard]] std::vector<bool> those_that_can_stay(std::span<const Line> lines,
                                                        std::span<const Line> unmoved) const {
        std::vector<Arc> arcs;
        std::ranges::transform(wholes_, std::back_inserter(arcs), [&](const ConstraintGroup& link) {
            return Arc{link.sender, link.receiver, link.slack(lines)};
        });
        const std::vector<double> uncertainties = remoteness(lines.size(), arcs, 0);
        const auto move_of = [&](std::size_t clock) {
            return std::abs(lines[clock].offset - unmoved[clock].offset) + std::abs(lines[clock].tilt);
        };
        std::vector<bool> stays;
        std::vector<Line> tried;
        for (std::size_t clock = 0; clock < lines.size(); ++clock) {
            stays.push_back(move_of(clock) <= uncertainties[clock]);
            tried.push_back(stays.back() ? unmoved[clock] : lines[clock]);
        }
        for (bool has_changed = true; std::exchange(has_changed, false);) {
            for (const ConstraintGroup& link : wholes_) {
                const auto claim = [&](std::size_t clock) { return stays[clock] ? move_of(clock) : 0; };
                if (const std::size_t clock = std::ranges::max(link.sender, link.receiver, {}, claim);
                    claim(clock) > 0 && link.slack(tried) < 0) {
                    stays[clock] = false;
                    tried[clock] = lines[clock];
                    has_changed = true;
                }
            }
        }
        return stays;
    }

    [[nodiscard]] RankShift shift_of(std::size_t clock, const Line& line) const {
        const auto whole = [&](double rest) {
            const Wide offset = bases_[clock] + static_cast<Wide>(std::round(rest));
            if (offset < earliest_time || offset > latest_time) {
                fail(Fault::limit, "the clock of rank {} is off by more than 292 years", ranks_[clock]);
            }
            return static_cast<Time>(offset);
        };
        if (line.tilt == 0) {
            return {.constant = whole(line.offset)};
        }
        return {.table = ClockMap({{spans_[clock].first, whole(line.offset - line.tilt)},
                                   {spans_[clock].last, whole(line.offset + line.tilt)}})};
    }

    std::span<const Rank> ranks_;
    std::span<const Link* const> links_;
    std::vector<Extent> spans_;
    std::vector<Wide> bases_;
    std::vector<std::vector<Constraint>> constraints_;
    std::vector<std::array<Constraint, 2>> tilt_limits_;
    /// The links' constraints, grouped by link and by stretch.
    std::vector<ConstraintGroup> wholes_;
    std::vector<ConstraintGroup> stretches_;
};

}  // namespace

bool fit_circle(std::span<const Rank> ranks, std::span<const Link* const> links, const std::map<Rank, Extent>& spans,
                ShiftPlan& plan) {
    const auto holds = [](const Link* link) {
        return std::ranges::all_of(link->bounds(), [](const Bound& bound) { return bound.sent <= bound.received; });
    };
    return std::ranges::all_of(links, holds) || CircleFit(ranks, links, spans).run(plan);
}

}  // namespace muster::trace::sync
