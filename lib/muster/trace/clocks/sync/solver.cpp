// A delay d costs (sqrt(d² + s²) - d) / 2, which is convex and smooth. As the softness s falls, that tends to -d where
// d is negative, and elsewhere to a barrier s² / 4d, whose minimum is a centre. Newton's method follows it down.
//
// That centre leans away from wherever many bounds lie side by side. So at the end a delay costs a high power of 1 / d,
// under which only the shortest count.

#include <muster/trace/clocks/sync/solver.hpp>

#include <muster/trace/clocks/sync/block_system.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

namespace muster::trace::sync {
namespace {

/// Each clock's offset, then its tilt.
using Vector = std::vector<double>;
/// The sender's offset and tilt, then the receiver's.
using Quad = std::array<double, 4>;

double delay_of(const Constraint& constraint, const Quad& at) {
    return constraint.delay - at[0] - at[1] * constraint.sent + at[2] + at[3] * constraint.received;
}

std::array<std::size_t, 4> places_of(const ConstraintGroup& group) {
    return {2 * group.sender, 2 * group.sender + 1, 2 * group.receiver, 2 * group.receiver + 1};
}

Quad part_of(const Vector& all, const ConstraintGroup& group) {
    Quad part{};
    std::ranges::transform(places_of(group), part.begin(), [&](std::size_t place) { return all[place]; });
    return part;
}

class Solver {
public:
    Solver(std::span<const ConstraintGroup> groups, const std::vector<bool>& pinned)
        : groups_(groups), free_(2 * pinned.size()) {
        std::map<std::pair<std::size_t, std::size_t>, std::size_t> known;
        for (const ConstraintGroup& group : groups) {
            const auto [row, column] = std::minmax(group.sender, group.receiver);
            const auto [edge, is_new] = known.try_emplace({row, column}, system_.edges.size());
            if (is_new && row != column) {
                system_.edges.push_back({row, column});
            }
            edges_of_groups_.push_back(edge->second);
            for (const std::size_t clock : {row, column}) {
                free_[2 * clock + (row == column ? 1 : 0)] = !pinned[clock];
            }
        }
    }

    /// With `squarings`, a delay costs (scale / d) squared so many times. Otherwise `scale` is the softness.
    void minimise(double scale, int squarings, Vector& at) {
        const int most_steps = squarings == 0 ? 20 : 12;
        softness_ = scale;
        squarings_ = squarings;
        double cost = cost_at(at);
        for (int steps = 0; steps < most_steps; ++steps) {
            const Vector downhill = expand(at);
            const Vector direction = system_.solve(downhill, free_);
            const double promise = dot(downhill, direction);
            if (!(promise > 1e-9 * cost) || !descend(at, direction, promise, cost)) {
                return;
            }
        }
    }

private:
    struct Term {
        double cost;
        double radius;
    };

    [[nodiscard]] Term term_of(double delay) const {
        const double radius = std::sqrt(delay * delay + softness_ * softness_);
        return {delay < 0 ? (radius - delay) / 2 : softness_ * softness_ / (2 * (radius + delay)), radius};
    }

    [[nodiscard]] double steep_cost_of(double delay) const {
        double cost = softness_ / delay;
        for (int done = 0; done < squarings_; ++done) {
            cost *= cost;
        }
        return delay > 0 ? cost : HUGE_VAL;
    }

    [[nodiscard]] double cost_of(const ConstraintGroup& group, const Quad& at) const {
        return squarings_ == 0 ? norm_of(group, at)
                               : std::transform_reduce(group.constraints.begin(), group.constraints.end(), 0.0,
                                                       std::plus(), [&](const Constraint& constraint) {
                                                           return steep_cost_of(delay_of(constraint, at));
                                                       });
    }

    // The 4-norm of its terms stands in for the largest.
    [[nodiscard]] double norm_of(const ConstraintGroup& group, const Quad& at) const {
        double sum = 0;
        for (const Constraint& constraint : group.constraints) {
            const double cost = term_of(delay_of(constraint, at)).cost;
            sum += cost * cost * cost * cost;
        }
        return std::sqrt(std::sqrt(sum));
    }

    [[nodiscard]] double cost_at(const Vector& at) const {
        double cost = 0;
        for (const ConstraintGroup& group : groups_) {
            cost += cost_of(group, part_of(at, group));
        }
        return cost;
    }

    struct Derivatives {
        Quad slope{};
        std::array<Quad, 4> curvature{};

        void add(const Quad& along, double first, double second) {
            for (std::size_t i = 0; i < 4; ++i) {
                slope[i] += first * along[i];
                for (std::size_t j = 0; j < 4; ++j) {
                    curvature[i][j] += second * along[i] * along[j];
                }
            }
        }
    };

    [[nodiscard]] Derivatives derivatives_of(const ConstraintGroup& group, const Quad& at) const {
        const double norm = squarings_ == 0 ? norm_of(group, at) : 0;
        const double power = std::ldexp(1.0, squarings_);
        Derivatives sum;
        for (const Constraint& constraint : group.constraints) {
            const double apart = group.sender == group.receiver ? 0 : 1;
            const Quad along{-apart, -constraint.sent, apart, constraint.received};
            const double delay = delay_of(constraint, at);
            if (squarings_ > 0) {
                const double first = -power * steep_cost_of(delay) / delay;
                // Some curvature is kept where the cost vanishes, so that loose bounds stay centred.
                sum.add(along, first, -(power + 1) * first / delay + 0.01 / (delay * delay));
                continue;
            }
            const auto [cost, radius] = term_of(delay);
            const double share = cost / norm;
            const double first = -cost / radius;
            sum.add(along, share * share * share * first,
                    share * share *
                        (share * softness_ * softness_ / (2 * radius * radius * radius) + 3 * first * first / norm));
        }
        if (squarings_ == 0) {
            // A little less than 3, lest rounding make the rest negative.
            sum.add(Quad(sum.slope), 0, -2.999999 / norm);
        }
        return sum;
    }

    // Sets the second derivatives, and returns the negative gradient.
    Vector expand(const Vector& at) {
        Vector downhill(at.size());
        system_.diagonal.assign(at.size() / 2, {});
        for (BlockSystem::Edge& edge : system_.edges) {
            edge.block = {};
        }
        for (std::size_t b = 0; b < groups_.size(); ++b) {
            const auto [slope, curvature] = derivatives_of(groups_[b], part_of(at, groups_[b]));
            const std::array<std::size_t, 4> places = places_of(groups_[b]);
            for (std::size_t i = 0; i < 4; ++i) {
                downhill[places[i]] -= slope[i];
                for (std::size_t j = 0; j < 4; ++j) {
                    if (const std::size_t row = places[i] / 2, column = places[j] / 2; row <= column) {
                        (row == column ? system_.diagonal[row]
                                       : system_.edges[edges_of_groups_[b]].block)[i % 2][j % 2] += curvature[i][j];
                    }
                }
            }
        }
        return downhill;
    }

    bool descend(Vector& at, const Vector& direction, double promise, double& cost) const {
        for (int halvings = 0; halvings < 50; ++halvings) {
            const double share = std::ldexp(1.0, -halvings);
            Vector next = at;
            add_multiple(next, share, direction);
            if (const double own = cost_at(next); own <= cost - 0.1 * share * promise) {
                at = std::move(next);
                cost = own;
                return true;
            }
        }
        return false;
    }

    std::span<const ConstraintGroup> groups_;
    std::vector<bool> free_;
    BlockSystem system_;
    std::vector<std::size_t> edges_of_groups_;
    double softness_ = 1;
    int squarings_ = 0;
};

}  // namespace

double ConstraintGroup::slack(std::span<const Line> lines) const {
    const Quad at{lines[sender].offset, lines[sender].tilt, lines[receiver].offset, lines[receiver].tilt};
    double least = HUGE_VAL;
    for (const Constraint& constraint : constraints) {
        least = std::min(least, delay_of(constraint, at));
    }
    return least;
}

void solve(std::span<const ConstraintGroup> groups, const std::vector<bool>& pinned, std::vector<Line>& lines,
           bool finely) {
    constexpr double hardest = 0.2;
    const auto least_slack = [&] {
        return std::transform_reduce(groups.begin(), groups.end(), HUGE_VAL, std::ranges::min,
                                     [&](const ConstraintGroup& group) { return group.slack(lines); });
    };
    Vector at;
    for (const Line& line : lines) {
        at.insert(at.end(), {line.offset, line.tilt});
    }
    Solver solver(groups, pinned);
    const auto minimise = [&](double scale, int squarings) {
        solver.minimise(scale, squarings, at);
        for (std::size_t clock = 0; clock < lines.size(); ++clock) {
            lines[clock] = {at[2 * clock], at[2 * clock + 1]};
        }
    };
    double softness = std::max(4 * std::abs(least_slack()), 4.0);
    // Where many bounds stay broken, there is no finer answer.
    const auto is_hopeless = [&] {
        return 4 * std::ranges::count_if(
                       groups, [&](const ConstraintGroup& group) { return group.slack(lines) < -20 * softness; }) >
               std::ssize(groups);
    };
    do {
        minimise(softness /= 4, 0);
    } while (softness > hardest && least_slack() < 8 * softness && !is_hopeless());
    for (int squarings = 2; finely && squarings <= 5 && least_slack() > 1; ++squarings) {
        minimise(least_slack(), squarings);
    }
}

}  // namespace muster::trace::sync
