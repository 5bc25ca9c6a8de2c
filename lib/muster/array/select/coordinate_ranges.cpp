#include <muster/array/select/coordinate_ranges.hpp>

#include <muster/base/fail.hpp>

#include <fmt/ranges.h>

#include <cmath>

namespace muster::array {
namespace {

constexpr double full_circle = 360;

class CoordinateRange {
public:
    CoordinateRange(const Target& target, const Variable& variable)
        : low_(target.value),
          high_(*target.last),
          is_circular_(target.role == Role::longitude && std::isfinite(low_) && std::isfinite(high_)),
          // An end that is typed as 0.1 takes in the float that was written for 0.1.
          precision_(variable.type == type_of<double>() ? 0x1p-50 : 0x1p-23) {
        if (is_circular_ && high_ < low_) {
            high_ += full_circle * std::ceil((low_ - high_) / full_circle);
        } else if (high_ < low_) {
            std::swap(low_, high_);
        }
    }

    [[nodiscard]] bool is_circular() const { return is_circular_; }

    [[nodiscard]] bool contains(double value) const {
        const double slack = std::abs(value) * precision_ + (is_circular_ ? full_circle * 0x1p-50 : 0);
        if (is_circular_) {
            value -= full_circle * std::floor((value + slack - low_) / full_circle);
        }
        return value >= low_ - slack && value <= high_ + slack;
    }

private:
    double low_;
    double high_;
    bool is_circular_;
    double precision_;
};

}  // namespace

std::vector<Subscript> cells_in_ranges(const Assembly& described, std::span<const Target> targets) {
    const std::vector<Variable>& variables = described.dataset().variables();
    const std::vector<std::size_t>& axes = targets.front().coordinate.axes;
    std::vector<CoordinateRange> ranges;
    for (const Target& target : targets) {
        ranges.emplace_back(target, variables[target.coordinate.number]);
    }
    std::vector<Subscript> subscripts(axes.size());
    // The first cell after the widest stretch that is not wanted, and the end of those before it.
    Subscript around{.start = 0, .stop = 0, .wraps = true};
    std::vector extents(targets.size(), std::pair(HUGE_VAL, -HUGE_VAL));
    CoordinateCells cells(described, targets);
    cells.visit(cells.plane(), [&](const Coords& index, const CoordinateCells::Point& point) {
        bool is_inside = true;
        for (std::size_t i = 0; i < point.size(); ++i) {
            extents[i] = {std::fmin(extents[i].first, point[i]), std::fmax(extents[i].second, point[i])};
            is_inside = is_inside && ranges[i].contains(point[i]);
        }
        for (std::size_t i = 0; is_inside && i < axes.size(); ++i) {
            Subscript& own = subscripts[i];
            const std::int64_t at = index[axes[i]];
            if (own.stop && at - *own.stop > *around.start - *around.stop) {
                around = {.start = at, .stop = own.stop, .wraps = true};
            }
            own = {.start = std::min(own.start.value_or(at), at), .stop = std::max(own.stop.value_or(0), at + 1)};
        }
    });
    if (!subscripts.front().start) {
        std::vector<std::string> spans;
        for (std::size_t i = 0; i < targets.size(); ++i) {
            spans.push_back(fmt::format("'{}' runs from {:.7g} to {:.7g}", variables[targets[i].coordinate.number].name,
                                        extents[i].first, extents[i].second));
        }
        throw Error(Fault::usage,
                    fmt::format("{}: no cell of '{}' lies in the range", described.dataset().name(),
                                described.choice().variable.name),
                    fmt::format("{}; NAME~VALUE picks the nearest cell", fmt::join(spans, ", and ")));
    }
    const bool has_both_ends = subscripts[0].start == 0 && subscripts[0].stop == described.joined().shape[axes[0]];
    if (axes.size() == 1 && has_both_ends && around.start != around.stop &&
        std::ranges::any_of(ranges, &CoordinateRange::is_circular)) {
        return {around};
    }
    return subscripts;
}

}  // namespace muster::array
