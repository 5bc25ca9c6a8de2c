#include <muster/plot/ticks.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace muster::plot {
namespace {

// The difference of two doubles may be none.
using Real = long double;

Real round_step(Real least) {
    const Real power = std::pow(10.0L, std::floor(std::log10(least)));
    for (const int factor : {1, 2, 5}) {
        if (factor * power >= least) {
            return factor * power;
        }
    }
    return 10 * power;
}

}  // namespace

double place_of(std::span<const Knot> knots, long double value) {
    const bool rises = knots.front().value < knots.back().value;
    const auto after = std::find_if(knots.begin() + 1, knots.end() - 1, [&](const Knot& knot) {
        return rises ? knot.value >= value : knot.value <= value;
    });
    const Knot& before = after[-1];
    const Real share = (value - before.value) / (Real{after->value} - before.value);
    return std::lerp(before.at, after->at, static_cast<double>(share));
}

std::vector<Tick> kept_apart(std::vector<Tick> ticks, int most) {
    constexpr double least_share = 0.7;
    std::vector<Tick> kept;
    for (Tick& tick : ticks) {
        if (kept.empty() || std::abs(tick.at - kept.back().at) * most >= least_share) {
            kept.push_back(std::move(tick));
        }
    }
    return kept;
}

std::vector<Tick> round_ticks(std::span<const Knot> knots, int most, double least_step) {
    const Real low = std::min(knots.front().value, knots.back().value);
    const Real high = std::max(knots.front().value, knots.back().value);
    if (low == high) {
        return {{.at = std::midpoint(knots.front().at, knots.back().at), .text = fmt::format("{:g}", knots[0].value)}};
    }
    Real step = round_step(std::max<Real>((high - low) / most, least_step));
    // One tick alone gives no scale. The round step below has two or more.
    if (most > 1 && std::floor(high / step + 1e-9L) <= std::ceil(low / step - 1e-9L)) {
        step = round_step(std::max<Real>(step / 3, least_step));
        most = 4;
    }
    const Real first = std::ceil(low / step - 1e-9L);
    const int digits = std::clamp(static_cast<int>(std::log10(std::max(-low, high) / step)) + 2, 7, 17);
    std::vector<Tick> ticks;
    for (int count = 0; count <= most && first + count <= high / step + 1e-9L; ++count) {
        const Real value = (first + count) * step;
        // Adding 0 turns -0 into 0.
        ticks.push_back(
            {.at = place_of(knots, value), .text = fmt::format("{:.{}g}", static_cast<double>(value) + 0.0, digits)});
    }
    return knots.size() > 2 ? kept_apart(std::move(ticks), most) : ticks;
}

}  // namespace muster::plot
