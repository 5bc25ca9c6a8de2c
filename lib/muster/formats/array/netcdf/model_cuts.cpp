#include <muster/formats/array/netcdf/model_cuts.hpp>

#include <muster/array/grid.hpp>
#include <muster/array/select/joined_field.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/array/gridded/marks.hpp>
#include <muster/formats/array/netcdf/models.hpp>

#include <numeric>

namespace muster::formats::netcdf {
namespace {

using array::AxisCut;
using array::AxisCuts;
using array::Coords;

// Each of these gives the cells of each tile.

// Larger ones lie outside, and the two halves mirror each other where the numbers allow.
Coords fms_widths(std::int64_t cells, std::int64_t tiles) {
    const bool is_mirrored = cells % 2 == tiles % 2 || (tiles % 2 == 1 && tiles < cells / 2);
    Coords widths(tiles);
    for (std::int64_t low = 0, high = tiles - 1; low <= high; ++low) {
        cells -= widths[low] = array::divide_up(cells, high - low + 1);
        if (is_mirrored && low < high) {
            cells -= widths[high--] = widths[low];
        }
    }
    return widths;
}

// Larger ones come first. A north fold gives the last tile more work, so that one is made smaller before any other.
Coords nemo_widths(std::int64_t cells, std::int64_t tiles, std::int64_t north_fold) {
    const std::int64_t widest = array::divide_up(cells, tiles);
    std::int64_t surplus = widest * tiles - cells;
    Coords widths(tiles, widest);
    if (north_fold > 0) {
        widths[--tiles] = std::max(north_fold, widest - surplus);
        surplus -= widest - widths.back();
    }
    for (; surplus > 0 && tiles > 0; --surplus) {
        --widths[--tiles];
    }
    return widths;
}

// All are alike but the two outer ones, which share what is too much.
Coords roms_widths(std::int64_t cells, std::int64_t tiles) {
    Coords widths(tiles, array::divide_up(cells, tiles));
    const std::int64_t surplus = widths.front() * tiles - cells;
    widths.front() -= surplus / 2;
    widths.back() -= (surplus + 1) / 2;
    return widths;
}

class Cutter {
public:
    Cutter(const array::Dataset& dataset, const Decomposition& decomposition)
        : dataset_(&dataset), decomposition_(&decomposition) {
        for (std::size_t number = 0; number < dataset.variables().size(); ++number) {
            add_axes_of(number);
        }
        for (const array::Attribute& attribute : dataset.attributes()) {
            if (const auto unused = marks::subject_of(marks::dimension, attribute.name)) {
                if (const std::int64_t length = integer_attribute({attribute}, attribute.name).value_or(0);
                    length > 0) {
                    lengths_.try_emplace(*unused, length);
                }
            }
        }
    }

    AxisCuts run() {
        for (const std::size_t direction : {along_y, along_x}) {
            switch (decomposition_->model) {
                case Model::fms:
                    cut_for_fms(direction);
                    break;
                case Model::nemo:
                    cut_for_nemo(direction);
                    break;
                case Model::roms:
                    cut_for_roms(direction);
                    break;
            }
        }
        return std::move(cuts_);
    }

private:
    using Names = std::vector<std::string>;

    void add_axes_of(std::size_t number) {
        const array::Variable& variable = dataset_->variables()[number];
        const std::vector<array::Step> steps = dataset_->steps_of(number);
        if (variable.local || variable.axis_names.empty() || steps.empty()) {
            return;
        }
        if (find_attribute(variable.attributes, "compress") != nullptr) {
            fail(Fault::usage, "{}: '{}' lists points of the grid, which --as cannot cut", dataset_->name(),
                 variable.name);
        }
        const Coords shape = join_fields(*dataset_, {.number = number, .variable = variable}, steps[0])[0].window.shape;
        for (std::size_t axis = 0; axis < shape.size(); ++axis) {
            lengths_.try_emplace(variable.axis_names[axis], shape[axis]);
        }
        if (shape.size() >= 2 && array::volume(shape) > largest_volume_) {
            largest_volume_ = array::volume(shape);
            last_axes_.assign(variable.axis_names.end() - 2, variable.axis_names.end());
        }
    }

    template <class Test>
    [[nodiscard]] Names axes_where(const Test& test) const {
        Names names;
        for (const auto& [name, length] : lengths_) {
            if (test(name)) {
                names.push_back(name);
            }
        }
        return names;
    }

    // Those whose coordinates say so. Otherwise that of the largest variable, and any that are staggered against it.
    [[nodiscard]] Names horizontal_axes(std::size_t direction) const {
        Names names = axes_where([&](const std::string& name) {
            const std::optional<std::size_t> coordinate = dataset_->find(name);
            const auto says_so = [&](std::string_view attribute) {
                return lower_case(trim(text_attribute(dataset_->variables()[*coordinate].attributes, attribute))) ==
                       (direction == along_x ? "x" : "y");
            };
            return coordinate && (says_so("cartesian_axis") || says_so("axis"));
        });
        if (names.empty() && !last_axes_.empty()) {
            names = axes_where([&](const std::string& name) { return stands_for_last_axis(name, direction); });
        }
        if (names.empty()) {
            fail(Fault::usage, "{}: has no variable with two named dimensions to cut", dataset_->name());
        }
        return names;
    }

    [[nodiscard]] bool stands_for_last_axis(const std::string& name, std::size_t direction) const {
        const auto has_it_there = [&](const array::Variable& variable) {
            const Names& axes = variable.axis_names;
            return axes.size() >= 2 && axes[axes.size() - 2 + direction] == name;
        };
        return name != last_axes_[1 - direction] &&
               std::abs(lengths_.at(name) - lengths_.at(last_axes_[direction])) <= 1 &&
               std::ranges::any_of(dataset_->variables(), has_it_there);
    }

    [[nodiscard]] AxisCut divide(const std::string& name, std::int64_t cells, std::size_t direction) const {
        const std::int64_t tiles = decomposition_->grid[direction];
        Coords widths;
        if (tiles <= cells) {
            const Model model = decomposition_->model;
            const std::int64_t fold = direction == along_y ? decomposition_->north_fold : 0;
            widths = model == Model::fms    ? fms_widths(cells, tiles)
                     : model == Model::nemo ? nemo_widths(cells, tiles, fold)
                                            : roms_widths(cells, tiles);
        }
        if (widths.empty() || std::ranges::min(widths) < 1 ||
            std::accumulate(widths.begin(), widths.end(), std::int64_t{0}) != cells) {
            fail(Fault::usage, "{}: the model cannot divide the {} cells of '{}' among {} processes", dataset_->name(),
                 cells, name, tiles);
        }
        AxisCut cut{.grid_axis = direction};
        for (std::int64_t end = 0; const std::int64_t width : widths) {
            cut.blocks.emplace_back(end, end + width);
            end += width;
        }
        return cut;
    }

    void require_length(const std::string& name, bool fits, const std::string& other) const {
        if (!fits) {
            fail(Fault::usage, "{}: '{}' has {} cells and '{}' has {}, so they are not of one grid", dataset_->name(),
                 name, lengths_.at(name), other, lengths_.at(other));
        }
    }

    // On a symmetric grid the cells' faces are one more, and neighbours both have the one between them.
    void cut_for_fms(std::size_t direction) {
        const Names names = horizontal_axes(direction);
        const std::string centres =
            std::ranges::min(names, {}, [&](const std::string& name) { return lengths_.at(name); });
        for (const std::string& name : names) {
            const std::int64_t more = lengths_.at(name) - lengths_.at(centres);
            require_length(name, more <= 1, centres);
            if (!dataset_->find(name)) {
                fail(Fault::usage, "{}: FMS states a tile's place on its coordinate variables, and '{}' has none",
                     dataset_->name(), name);
            }
            AxisCut& cut = cuts_[name] = divide(centres, lengths_.at(centres), direction);
            std::ranges::for_each(cut.blocks, [&](auto& block) { block.second += more; });
        }
    }

    void cut_for_nemo(std::size_t direction) {
        const std::string letter = direction == along_x ? "x" : "y";
        Names names =
            axes_where([&](const std::string& name) { return name == letter || name.starts_with(letter + "_grid"); });
        if (names.empty()) {
            names = horizontal_axes(direction);
            // Only one can be named by its id.
            require_length(names.back(), names.size() == 1, names.front());
        }
        for (const std::string& name : names) {
            require_length(name, lengths_.at(name) == lengths_.at(names.front()), names.front());
            cuts_[name] = divide(name, lengths_.at(name), direction);
        }
    }

    // The inner points are divided, and the outer tiles have the boundary points as well.
    void cut_for_roms(std::size_t direction) {
        const std::string prefix = direction == along_x ? "xi_" : "eta_";
        const Names names = axes_where([&](const std::string& name) { return name.starts_with(prefix); });
        if (names.empty()) {
            fail(Fault::usage, "{}: has no dimension {}rho, as a file of ROMS does", dataset_->name(), prefix);
        }
        std::optional<std::int64_t> inner;
        for (const std::string& name : names) {
            const std::optional<bool> is_staggered = is_staggered_in_roms(name);
            if (!is_staggered) {
                fail(Fault::usage, "{}: muster does not know how ROMS divides '{}'", dataset_->name(), name);
            }
            const std::int64_t before = *is_staggered ? 0 : 1;
            const std::int64_t cells = lengths_.at(name) - before - 1;
            require_length(name, inner.value_or(cells) == cells, names.front());
            inner = cells;
            AxisCut& cut = cuts_[name] = divide(name, cells, direction);
            std::ranges::for_each(cut.blocks,
                                  [&](auto& block) { block = {block.first + before, block.second + before}; });
            cut.blocks.front().first = 0;
            ++cut.blocks.back().second;
        }
    }

    const array::Dataset* dataset_;
    const Decomposition* decomposition_;
    /// Of all the dataset's axes, since those that are selected may all be staggered.
    std::map<std::string, std::int64_t> lengths_;
    /// The last two of the largest variable.
    Names last_axes_;
    std::int64_t largest_volume_ = 0;
    AxisCuts cuts_;
};

}  // namespace

AxisCuts cut_as(const array::Dataset& dataset, const Decomposition& decomposition) {
    return Cutter(dataset, decomposition).run();
}

}  // namespace muster::formats::netcdf
