// A delay d costs (sqrt(d² + s²) - d) / 2, which is convex and smooth. As the softness s falls, that tends to -d where
// d is negative, and elsewhere to a barrier s² / 4d, whose minimum is a centre. Newton's method follows it down.
//
// That centre leans away from wherever many bounds lie side by side. So at the end a delay costs a high power of 1 / d,
// under which only the shortest count.

#include <muster/trace/sync/solver.hpp>

#include <algorithm>
#include <cmath>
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

std::array<std::size_t, 4> places_of(const Bundle& bundle) {
    return {2 * bundle.sender, 2 * bundle.sender + 1, 2 * bundle.receiver, 2 * bundle.receiver + 1};
}

Quad part_of(const Vector& all, const Bundle& bundle) {
    Quad part{};
    std::ranges::transform(places_of(bundle), part.begin(), [&](std::size_t place) { return all[place]; });
    return part;
}

double dot(const Vector& a, const Vector& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

void add_multiple(Vector& sum, double factor, const Vector& term) {
    std::ranges::transform(sum, term, sum.begin(), [factor](double a, double b) { return a + factor * b; });
}

class Solver {
public:
    Solver(std::span<const Bundle> bundles, std::span<const double> usual_tilts)
        : bundles_(bundles),
          usual_tilts_(usual_tilts),
          curvatures_(bundles.size()),
          stiffness_(2 * usual_tilts.size()) {}

    /// With `squarings`, a delay costs (scale / d) squared so many times. Otherwise `scale` is the softness.
    void minimise(double scale, int squarings, Vector& at) {
        constexpr int most_steps = 40;
        softness_ = scale;
        squarings_ = squarings;
        set_stiffness(at);
        double cost = cost_at(at);
        for (int steps = 0; steps < most_steps; ++steps) {
            const Vector downhill = expand(at);
            const Vector direction = conjugate_gradients(downhill);
            const double promise = dot(downhill, direction);
            if (promise <= 1e-7 * cost || !descend(at, direction, promise, cost)) {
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

    [[nodiscard]] double cost_of(const Bundle& bundle, const Quad& at) const {
        return squarings_ == 0 ? norm_of(bundle, at)
                               : std::transform_reduce(bundle.constraints.begin(), bundle.constraints.end(), 0.0,
                                                       std::plus(), [&](const Constraint& constraint) {
                                                           return steep_cost_of(delay_of(constraint, at));
                                                       });
    }

    // The 4-norm of its terms stands in for the largest.
    [[nodiscard]] double norm_of(const Bundle& bundle, const Quad& at) const {
        double sum = 0;
        for (const Constraint& constraint : bundle.constraints) {
            const double cost = term_of(delay_of(constraint, at)).cost;
            sum += cost * cost * cost * cost;
        }
        return std::sqrt(std::sqrt(sum));
    }

    [[nodiscard]] double cost_at(const Vector& at) const {
        double cost = 0;
        for (const Bundle& bundle : bundles_) {
            cost += cost_of(bundle, part_of(at, bundle));
        }
        for (std::size_t i = 0; i < at.size(); ++i) {
            cost += stiffness_[i] * at[i] * at[i] / 2;
        }
        return cost;
    }

    // A weak pull towards no drift, which decides only where the bounds hardly do.
    void set_stiffness(const Vector& at) {
        std::ranges::fill(stiffness_, 0);
        for (const Bundle& bundle : bundles_) {
            const double cost = std::min(softness_, cost_of(bundle, part_of(at, bundle)));
            for (const std::size_t clock : {bundle.sender, bundle.receiver}) {
                stiffness_[2 * clock + 1] +=
                    is_free(2 * clock + 1) ? 0.01 * cost / std::pow(usual_tilts_[clock], 2) : 0;
            }
        }
    }

    [[nodiscard]] bool is_free(std::size_t place) const {
        return place >= 2 && (place % 2 == 0 || usual_tilts_[place / 2] > 0);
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

    [[nodiscard]] Derivatives derivatives_of(const Bundle& bundle, const Quad& at) const {
        const double norm = squarings_ == 0 ? norm_of(bundle, at) : 0;
        const double power = std::ldexp(1.0, squarings_);
        Derivatives sum;
        for (const Constraint& constraint : bundle.constraints) {
            const Quad along{-1, -constraint.sent, 1, constraint.received};
            const double delay = delay_of(constraint, at);
            if (squarings_ > 0) {
                const double first = -power * steep_cost_of(delay) / delay;
                sum.add(along, first, -(power + 1) * first / delay);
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

    // Returns the negative gradient.
    Vector expand(const Vector& at) {
        Vector downhill(at.size());
        diagonal_ = stiffness_;
        std::ranges::transform(stiffness_, at, downhill.begin(),
                               [](double stiffness, double value) { return -stiffness * value; });
        for (std::size_t b = 0; b < bundles_.size(); ++b) {
            const auto [slope, curvature] = derivatives_of(bundles_[b], part_of(at, bundles_[b]));
            curvatures_[b] = curvature;
            for (std::size_t i = 0; const std::size_t place : places_of(bundles_[b])) {
                downhill[place] -= slope[i];
                diagonal_[place] += curvatures_[b][i][i];
                ++i;
            }
        }
        return downhill;
    }

    [[nodiscard]] Vector times_hessian(const Vector& vector) const {
        Vector product(vector.size());
        std::ranges::transform(stiffness_, vector, product.begin(), std::multiplies());
        for (std::size_t b = 0; b < bundles_.size(); ++b) {
            const Quad part = part_of(vector, bundles_[b]);
            for (std::size_t i = 0; const std::size_t place : places_of(bundles_[b])) {
                product[place] += std::inner_product(part.begin(), part.end(), curvatures_[b][i++].begin(), 0.0);
            }
        }
        return product;
    }

    [[nodiscard]] Vector preconditioned(Vector vector) const {
        for (std::size_t i = 0; i < vector.size(); ++i) {
            vector[i] = is_free(i) && diagonal_[i] > 0 ? vector[i] / diagonal_[i] : 0;
        }
        return vector;
    }

    [[nodiscard]] Vector conjugate_gradients(Vector residual) const {
        Vector solution(residual.size());
        Vector direction = preconditioned(residual);
        double size = dot(residual, direction);
        const double enough = 1e-6 * size;
        for (std::size_t left = std::min<std::size_t>(2 * residual.size(), 1000); left > 0 && size > enough; --left) {
            const Vector product = times_hessian(direction);
            const double curvature = dot(direction, product);
            if (curvature <= 0) {
                break;
            }
            add_multiple(solution, size / curvature, direction);
            add_multiple(residual, -size / curvature, product);
            Vector next = preconditioned(residual);
            const double before = std::exchange(size, dot(residual, next));
            add_multiple(next, size / before, direction);
            direction = std::move(next);
        }
        return solution;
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

    std::span<const Bundle> bundles_;
    std::span<const double> usual_tilts_;
    double softness_ = 1;
    int squarings_ = 0;
    std::vector<std::array<Quad, 4>> curvatures_;
    Vector stiffness_;
    Vector diagonal_;
};

}  // namespace

double Bundle::slack(std::span<const Line> lines) const {
    const Quad at{lines[sender].offset, lines[sender].tilt, lines[receiver].offset, lines[receiver].tilt};
    double least = HUGE_VAL;
    for (const Constraint& constraint : constraints) {
        least = std::min(least, delay_of(constraint, at));
    }
    return least;
}

void solve(std::span<const Bundle> bundles, std::span<const double> usual_tilts, std::vector<Line>& lines,
           bool finely) {
    constexpr double hardest = 0.2;
    const auto least_slack = [&] {
        return std::transform_reduce(bundles.begin(), bundles.end(), HUGE_VAL, std::ranges::min,
                                     [&](const Bundle& bundle) { return bundle.slack(lines); });
    };
    Vector at;
    for (const Line& line : lines) {
        at.insert(at.end(), {line.offset, line.tilt});
    }
    Solver solver(bundles, usual_tilts);
    const auto minimise = [&](double scale, int squarings) {
        solver.minimise(scale, squarings, at);
        for (std::size_t clock = 0; clock < lines.size(); ++clock) {
            lines[clock] = {at[2 * clock], at[2 * clock + 1]};
        }
    };
    double softness = std::max(4 * std::abs(least_slack()), 4.0);
    // Where many bounds stay broken, there is no finer answer.
    const auto is_hopeless = [&] {
        return 4 * std::ranges::count_if(bundles,
                                         [&](const Bundle& bundle) { return bundle.slack(lines) < -20 * softness; }) >
               std::ssize(bundles);
    };
    do {
        minimise(softness /= 4, 0);
    } while (softness > hardest && least_slack() < 8 * softness && !is_hopeless());
    for (int squarings = 2; finely && squarings <= 5 && least_slack() > 1; ++squarings) {
        minimise(least_slack(), squarings);
    }
}

}  // namespace muster::trace::sync
