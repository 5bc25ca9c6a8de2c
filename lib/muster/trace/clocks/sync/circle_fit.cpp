#include <muster/trace/clocks/sync/circle_fit.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/wide.hpp>
#include <muster/trace/clocks/sync/digraph.hpp>
#include <muster/trace/clocks/sync/pinning.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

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
    CircleFit(const Circle& circle, const std::map<Rank, Extent>& spans)
        : ranks_(circle.ranks),
          links_(circle.links),
          suspicion_(circle.suspicion),
          anchor_(circle.has_reference ? 0 : std::ranges::min_element(suspicion_) - suspicion_.begin()),
          bases_(ranks_.size()) {
        std::ranges::transform(ranks_, std::back_inserter(spans_), [&](Rank rank) { return spans.at(rank); });
        choose_bases();
        make_groups();
    }

    bool run(ShiftPlan& plan) {
        std::vector<Line> unmoved;
        std::ranges::transform(bases_, std::back_inserter(unmoved),
                               [](Wide base) { return Line{-static_cast<double>(base)}; });
        bool drifts = false;
        std::vector<Line> lines(ranks_.size());
        std::vector<bool> is_anchor(ranks_.size());
        is_anchor[anchor_] = true;
        solve(stretches_, is_anchor, lines);
        if (std::vector<Line> tilted = lines; misfit_of(lines).groups > 0) {
            solve(with_tilts(stretches_, tilted), is_anchor, tilted);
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
        solve(drifts ? with_tilts(wholes_, lines) : wholes_, is_anchor, lines, true);
        lines = with_right_clocks_pinned(lines, unmoved, drifts);
        for (std::size_t clock = 0; clock < ranks_.size(); ++clock) {
            if (lines[clock] != unmoved[clock]) {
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
        is_reached[anchor_] = true;
        std::vector<std::size_t> queue{anchor_};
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
        for (std::size_t clock = 0; clock < ranks_.size(); ++clock) {
            const auto& [above, below] = bounded[clock];
            const Wide both = Wide{std::min(above.last, below.last)} - std::max(above.first, below.first);
            const Wide either = Wide{std::max(above.last, below.last)} - std::min(above.first, below.first);
            if (clock != anchor_ && 8 * both > either) {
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

    // Constants may do only by moving right clocks, to make up for the drift of a wrong one. Then it is given that.
    [[nodiscard]] std::vector<Line> with_right_clocks_pinned(std::span<const Line> lines, std::span<const Line> unmoved,
                                                             bool drifts) {
        const auto pin = [&](bool may_drift) {
            return pin_right_clocks(
                {may_drift ? with_tilts(wholes_, lines) : wholes_, lines, unmoved, suspicion_, anchor_},
                those_in_doubt(lines, unmoved, may_drift));
        };
        const auto count_still = [&](const std::vector<Line>& fitted) {
            return std::inner_product(fitted.begin(), fitted.end(), unmoved.begin(), 0, std::plus(), std::equal_to());
        };
        std::vector<Line> plain = pin(drifts);
        const bool may_gain =
            !drifts && std::ranges::count(those_in_doubt(lines, unmoved, true), true) > count_still(plain);
        std::vector<Line> tilted = may_gain ? pin(true) : plain;
        return count_still(tilted) > count_still(plain) ? tilted : plain;
    }

    // Those that would move by no more than is uncertain.
    [[nodiscard]] std::vector<bool> those_in_doubt(std::span<const Line> lines, std::span<const Line> unmoved,
                                                   bool drifts) const {
        std::vector<Arc> arcs;
        for (const ConstraintGroup& link : wholes_) {
            SlackByThirds slack;
            for (Constraint& constraint : link.constraints) {
                slack.add((constraint.sent + 1) / 2,
                          ConstraintGroup{link.sender, link.receiver, {&constraint, 1}}.slack(lines));
            }
            arcs.push_back(
                {link.sender, link.receiver, drifts ? slack.doubt(2 * half_span(link.sender)) : link.slack(lines)});
        }
        std::vector<bool> in_doubt;
        for (const double uncertainty : remoteness(lines.size(), arcs, anchor_)) {
            const std::size_t clock = in_doubt.size();
            in_doubt.push_back(std::abs(lines[clock].offset - unmoved[clock].offset) + std::abs(lines[clock].tilt) <=
                               uncertainty + tolerance);
        }
        return in_doubt;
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
    std::span<const double> suspicion_;
    std::size_t anchor_;
    std::vector<Extent> spans_;
    std::vector<Wide> bases_;
    std::vector<std::vector<Constraint>> constraints_;
    std::vector<std::array<Constraint, 2>> tilt_limits_;
    /// The links' constraints, grouped by link and by stretch.
    std::vector<ConstraintGroup> wholes_;
    std::vector<ConstraintGroup> stretches_;
};

}  // namespace

bool fit_circle(const Circle& circle, const std::map<Rank, Extent>& spans, ShiftPlan& plan) {
    return std::ranges::all_of(circle.links, &Link::holds) || CircleFit(circle, spans).run(plan);
}

}  // namespace muster::trace::sync
