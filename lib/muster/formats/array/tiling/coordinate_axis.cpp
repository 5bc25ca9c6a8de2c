#include <muster/formats/array/tiling/coordinate_axis.hpp>

#include <muster/base/fail.hpp>

#include <cmath>
#include <map>
#include <optional>

namespace muster::formats::tiling {
namespace {

constexpr Real full_circle = 360;

bool crosses_seam(const Stretch& stretch) {
    return std::ranges::adjacent_find(stretch.values, [](Real a, Real b) {
               return std::abs(b - a) > full_circle / 2;
           }) != stretch.values.end();
}

// How even the steps within the tiles are.
struct Spacing {
    std::int64_t steps = 0;
    Real mean = 0;
    bool is_regular = false;
    /// Each step is about as long as the one before, as on a Mercator grid.
    bool is_smooth = false;
};

class AxisJoiner {
public:
    AxisJoiner(std::span<const Stretch> stretches, const AxisTraits& traits)
        : stretches_(stretches),
          traits_(&traits),
          is_circular_(traits.is_longitude && std::ranges::any_of(stretches, crosses_seam)) {}

    CoordinateAxis run() {
        find_direction();
        std::ranges::transform(stretches_, std::back_inserter(keys_), [&](const Stretch& one) { return keys_of(one); });
        find_tolerance();
        if (is_circular_) {
            open_circle();
        }
        merge_values();
        find_starts();
        find_gaps();
        return std::move(axis_);
    }

private:
    struct Cell {
        Real key = 0;
        std::size_t stretch = 0;
        std::size_t index = 0;
        /// Some tile has both this cell and the next.
        bool is_linked = false;
    };

    [[nodiscard]] Real step_at(const Stretch& stretch, std::size_t i) const {
        const Real step = stretch.values[i] - stretch.values[i - 1];
        return is_circular_ ? std::remainder(step, full_circle) : step;
    }

    void find_direction() {
        const Stretch* witness = nullptr;
        for (const Stretch& stretch : stretches_) {
            if (stretch.values.size() < 2) {
                continue;
            }
            const Real sign = step_at(stretch, 1) < 0 ? -1 : 1;
            if (witness != nullptr && sign != sign_) {
                fail(Fault::conflict, "{}: cannot be placed: its '{}' {}, and that of {} {}", stretch.file,
                     traits_->name, sign < 0 ? "falls" : "rises", witness->file, sign < 0 ? "rises" : "falls");
            }
            witness = &stretch;
            sign_ = sign;
        }
    }

    // Keys rise along the axis, whatever the values do.
    [[nodiscard]] std::vector<Real> keys_of(const Stretch& stretch) const {
        std::vector<Real> keys;
        for (std::size_t i = 0; i < stretch.values.size(); ++i) {
            Real key = sign_ * stretch.values[i];
            if (is_circular_) {
                key = i == 0 ? key - full_circle * std::floor(key / full_circle)
                             : keys.back() + sign_ * step_at(stretch, i);
            }
            if (!std::isfinite(key)) {
                fail(Fault::conflict, "{}: cannot be placed: its '{}' has a missing value", stretch.file,
                     traits_->name);
            }
            if (i > 0 && key <= keys.back()) {
                throw Error(
                    Fault::conflict,
                    fmt::format("{}: cannot be placed: its '{}' neither rises nor falls", stretch.file, traits_->name),
                    "if the files are tiles, --grid joins them in the order given");
            }
            keys.push_back(key);
        }
        return keys;
    }

    // Ranks that compute a coordinate each by themselves, perhaps in single precision, differ in its last digits.
    void find_tolerance() {
        Real largest = 0;
        std::optional<Real> spacing;
        for (const std::vector<Real>& keys : keys_) {
            largest = std::max({largest, std::abs(keys.front()), std::abs(keys.back())});
            for (std::size_t i = 1; i < keys.size(); ++i) {
                spacing = std::min(spacing.value_or(keys[i] - keys[i - 1]), keys[i] - keys[i - 1]);
            }
        }
        if (spacing && traits_->epsilon > 0) {
            const Real as_single = std::min(*spacing / 1000, 4 * std::numeric_limits<float>::epsilon() * largest);
            tolerance_ = std::min(*spacing / 8, std::max(4 * traits_->epsilon * largest, as_single));
        }
    }

    [[nodiscard]] Real tolerance_at(Real key) const {
        return tolerance_.value_or(4 * traits_->epsilon * std::abs(key));
    }

    // The axis begins after the widest arc that no tile covers.
    void open_circle() {
        std::map<Real, Real> arcs;
        Real reach = -full_circle;
        for (const std::vector<Real>& keys : keys_) {
            arcs[keys.front()] = std::max(arcs[keys.front()], keys.back());
            reach = std::max(reach, keys.back() - full_circle);
        }
        std::optional<Real> start;
        Real widest = 0;
        for (const auto& [first, last] : arcs) {
            if (first - reach > widest + tolerance_at(full_circle)) {
                widest = first - reach;
                start = first;
            }
            reach = std::max(reach, last);
        }
        if (!start) {
            throw Error(Fault::conflict,
                        fmt::format("{}: cannot be placed: along '{}' the tiles overlap all round the circle",
                                    stretches_.front().file, traits_->name),
                        "if they have halos, --ghost trims them");
        }
        for (std::vector<Real>& keys : keys_) {
            const Real turn = keys.front() < *start ? full_circle : 0;
            std::ranges::for_each(keys, [&](Real& key) { key += turn; });
        }
    }

    [[nodiscard]] Real value_of(const Cell& cell) const { return stretches_[cell.stretch].values[cell.index]; }

    void merge_values() {
        std::vector<Cell> all;
        for (std::size_t stretch = 0; stretch < keys_.size(); ++stretch) {
            for (std::size_t i = 0; i < keys_[stretch].size(); ++i) {
                all.push_back({.key = keys_[stretch][i], .stretch = stretch, .index = i});
            }
        }
        std::ranges::sort(all, {}, [&](const Cell& cell) { return std::pair(cell.key, value_of(cell)); });
        for (const Cell& cell : all) {
            if (cells_.empty() || cell.key - cells_.back().key > tolerance_at(cell.key)) {
                cells_.push_back(cell);
                axis_.values.push_back(value_of(cell));
            }
        }
    }

    void find_starts() {
        for (std::size_t stretch = 0; stretch < keys_.size(); ++stretch) {
            const std::vector<Real>& keys = keys_[stretch];
            const auto first = std::ranges::upper_bound(cells_, keys.front(), {}, &Cell::key) - 1;
            axis_.starts.push_back(first - cells_.begin());
            auto cell = first;
            for (std::size_t i = 1; i < keys.size(); ++i) {
                (cell++)->is_linked = true;
                if (keys[i] - cell->key > tolerance_at(keys[i])) {
                    const Stretch& own = stretches_[stretch];
                    fail(Fault::conflict,
                         "{} and {} lie on different grids: in '{}', {:.9g} of the first falls between {:.9g} and "
                         "{:.9g} of the second",
                         stretches_[cell->stretch].file, own.file, traits_->name, value_of(*cell), own.values[i - 1],
                         own.values[i]);
                }
            }
        }
    }

    [[nodiscard]] Real step_after(std::size_t cell) const { return cells_[cell + 1].key - cells_[cell].key; }

    [[nodiscard]] Spacing measure_spacing() const {
        // Gaussian latitudes still count as regular.
        constexpr Real regular_spread = 1.02;
        constexpr Real smooth_growth = 1.12;
        Spacing spacing{.is_smooth = true};
        Real least = std::numeric_limits<Real>::max();
        Real most = 0;
        std::int64_t pairs = 0;
        for (std::size_t i = 0; i + 1 < cells_.size(); ++i) {
            if (!cells_[i].is_linked) {
                continue;
            }
            const Real step = step_after(i);
            spacing.mean += (step - spacing.mean) / static_cast<Real>(++spacing.steps);
            least = std::min(least, step);
            most = std::max(most, step);
            if (cells_[i + 1].is_linked) {
                ++pairs;
                spacing.is_smooth &=
                    std::max(step, step_after(i + 1)) <= smooth_growth * std::min(step, step_after(i + 1));
            }
        }
        const auto is_usual = [&](std::size_t i) { return std::abs(step_after(i) / least - 1) < regular_spread - 1; };
        bool has_second_step = spacing.steps > 1;
        for (std::size_t i = 0; spacing.steps == 1 && i + 1 < cells_.size(); ++i) {
            has_second_step |= !cells_[i].is_linked && is_usual(i);
        }
        spacing.is_regular = has_second_step && most <= regular_spread * least + tolerance_.value_or(0);
        spacing.is_smooth &= pairs > 1;
        return spacing;
    }

    // Whether a cell's bounds end where those of the next begin.
    [[nodiscard]] bool bounds_meet(std::size_t cell) const {
        const auto bounds_of = [&](const Cell& own) {
            const Real* ends = &stretches_[own.stretch].bounds[2 * own.index];
            return std::pair<Real, Real>(std::minmax(sign_ * ends[0], sign_ * ends[1]));
        };
        const Real distance = bounds_of(cells_[cell + 1]).first - bounds_of(cells_[cell]).second;
        return std::abs(traits_->is_longitude ? std::remainder(distance, full_circle) : distance) <=
               step_after(cell) / 100 + tolerance_at(cells_[cell].key);
    }

    [[nodiscard]] bool has_contiguous_bounds() const {
        bool has_them = std::ranges::none_of(stretches_, [](const Stretch& one) { return one.bounds.empty(); });
        for (std::size_t i = 0; has_them && i + 1 < cells_.size(); ++i) {
            has_them = !cells_[i].is_linked || bounds_meet(i);
        }
        return has_them;
    }

    // For the step after a cell that ends a tile.
    [[nodiscard]] std::optional<Gap> judge(std::size_t cell, const Spacing& spacing, bool has_bounds) const {
        if (has_bounds && bounds_meet(cell)) {
            return std::nullopt;
        }
        const Real step = step_after(cell);
        const bool has_next = cell + 2 < cells_.size();
        if (spacing.is_regular) {
            const Real count = std::round(step / spacing.mean);
            if (count >= 1 && std::abs(step - count * spacing.mean) <= spacing.mean / 32 + tolerance_.value_or(0)) {
                const auto missing = static_cast<std::int64_t>(std::min<Real>(count - 1, 1e12));
                return missing == 0 ? std::nullopt : std::optional(Gap{.cells = missing});
            }
            if (step < 2 * spacing.mean && spacing.steps > 2 && cell > 0 && cells_[cell - 1].is_linked &&
                cells_[cell + 1].is_linked) {
                return Gap{.kind = Gap::Kind::other_grid};
            }
        }
        const Real around = std::max(cell > 0 ? step_after(cell - 1) : 0, has_next ? step_after(cell + 1) : 0);
        if (has_bounds || (spacing.is_smooth && step > 1.6 * around)) {
            return Gap();
        }
        return around > 0 && step > 1.9 * around ? std::optional(Gap{.kind = Gap::Kind::wide_step}) : std::nullopt;
    }

    void find_gaps() {
        const Spacing spacing = measure_spacing();
        const bool has_bounds = has_contiguous_bounds();
        for (std::size_t i = 0; i + 1 < cells_.size(); ++i) {
            if (std::optional<Gap> gap = cells_[i].is_linked ? std::nullopt : judge(i, spacing, has_bounds)) {
                gap->before = static_cast<std::int64_t>(i) + 1;
                gap->text = fmt::format("'{}' goes from {:.9g} in {} to {:.9g} in {}", traits_->name,
                                        value_of(cells_[i]), stretches_[cells_[i].stretch].file,
                                        value_of(cells_[i + 1]), stretches_[cells_[i + 1].stretch].file);
                gap->text += spacing.is_regular ? fmt::format(", where its spacing is {:.6g}", spacing.mean) : "";
                // Values cannot be made up across the seam, where they jump.
                gap->cells = sign_ * (value_of(cells_[i + 1]) - value_of(cells_[i])) > 0 ? gap->cells : 0;
                axis_.gaps.push_back(std::move(*gap));
            }
        }
    }

    std::span<const Stretch> stretches_;
    const AxisTraits* traits_;
    bool is_circular_;
    Real sign_ = 1;
    /// Unset if no tile has two values, or if they are integers.
    std::optional<Real> tolerance_;
    std::vector<std::vector<Real>> keys_;
    std::vector<Cell> cells_;
    CoordinateAxis axis_;
};

}  // namespace

void CoordinateAxis::insert_missing_cells() {
    std::vector<Real> all;
    array::Coords places;
    auto gap = gaps.begin();
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (gap != gaps.end() && std::cmp_equal(gap->before, i)) {
            for (std::int64_t k = 1; k <= gap->cells; ++k) {
                all.push_back(std::lerp(values[i - 1], values[i], static_cast<Real>(k) / (gap->cells + 1)));
            }
            ++gap;
        }
        places.push_back(std::ssize(all));
        all.push_back(values[i]);
    }
    std::ranges::for_each(starts, [&](std::int64_t& start) { start = places[start]; });
    std::ranges::for_each(gaps, [&](Gap& one) { one.before = places[one.before]; });
    values = std::move(all);
}

CoordinateAxis join_stretches(std::span<const Stretch> stretches, const AxisTraits& traits) {
    return AxisJoiner(stretches, traits).run();
}

}  // namespace muster::formats::tiling
