#include <muster/array/select/nearest.hpp>

#include <muster/base/fail.hpp>

#include <fmt/ranges.h>

#include <cmath>
#include <numbers>

namespace muster::array {
namespace {

// Finds the cell that is nearest to the targets, which all lie along the same axes.
class Search {
public:
    Search(const Assembly& described, std::span<const Target> targets)
        : dataset_(&described.dataset()), targets_(targets), cells_(described, targets) {
        for (const Target& target : targets) {
            wanted_.push_back(target.value);
        }
    }

    Coords run() {
        double least = HUGE_VAL;
        Coords best;
        Point at_best;
        const auto look_at = [&](const Coords& index, const Point& point) {
            if (const double gap = distance(point, wanted_); gap < least) {
                least = gap;
                best = index;
                at_best = point;
            }
        };
        cells_.visit(cells_.plane(), look_at);
        if (best.empty()) {
            fail(Fault::usage, "{}: there is no cell at {}", dataset_->name(), text_of(wanted_));
        }
        double spacing = 0;
        Box around{best, Coords(best.size(), 3)};
        std::ranges::for_each(around.origin, [](std::int64_t& index) { --index; });
        cells_.visit(intersection(around, cells_.plane()), [&](const Coords&, const Point& point) {
            spacing = std::fmax(spacing, distance(point, at_best));
        });
        if (least > spacing && spacing > 0) {
            fail(Fault::usage, "{}: {} lies outside the grid; the nearest cell is at {}", dataset_->name(),
                 text_of(wanted_), text_of(at_best));
        }
        dataset_->context().note(fmt::format("the nearest cell is at {}", text_of(at_best)));
        return best;
    }

private:
    using Point = CoordinateCells::Point;

    // Longitudes wrap, and lie closer together towards the poles.
    [[nodiscard]] double distance(const Point& a, const Point& b) const {
        constexpr double radian = std::numbers::pi / 180;
        const auto latitude =
            static_cast<std::size_t>(std::ranges::find(targets_, Role::latitude, &Target::role) - targets_.begin());
        double sum = 0;
        for (std::size_t i = 0; i < a.size(); ++i) {
            double gap = a[i] - b[i];
            if (targets_[i].role == Role::longitude) {
                gap = std::remainder(gap, 360);
                gap *= latitude < a.size()
                           ? std::sqrt(std::abs(std::cos(a[latitude] * radian) * std::cos(b[latitude] * radian)))
                           : 1;
            }
            sum += gap * gap;
        }
        return std::sqrt(sum);
    }

    [[nodiscard]] std::string text_of(const Point& point) const {
        std::vector<std::string> items;
        for (std::size_t i = 0; i < point.size(); ++i) {
            items.push_back(
                fmt::format("{}={:.7g}", dataset_->variables()[targets_[i].coordinate.number].name, point[i]));
        }
        return fmt::format("{}", fmt::join(items, ", "));
    }

    const Dataset* dataset_;
    std::span<const Target> targets_;
    CoordinateCells cells_;
    Point wanted_;
};

}  // namespace

Coords nearest_cell(const Assembly& described, std::span<const Target> targets) {
    return Search(described, targets).run();
}

}  // namespace muster::array
