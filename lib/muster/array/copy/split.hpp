#pragma once

#include <muster/array/select/selection.hpp>

namespace muster::array {

/// How an axis is cut along one axis of a process grid.
struct AxisCut {
    std::size_t grid_axis = 0;
    /// For each block, its first cell and its end. Blocks may overlap.
    std::vector<std::pair<std::int64_t, std::int64_t>> blocks;
};
/// By the axes' names.
using AxisCuts = std::map<std::string, AxisCut, std::less<>>;

/// Cuts a selection into the blocks of a process grid, each axis as numpy.array_split does. The grid lies on the last
/// axes of the largest variable; any other is cut along the axes of those names or, without names, along its last.
class MUSTER_INTERNAL Splitter {
public:
    /// Throws if a variable has a region or changes its shape. `selection` must outlive it. If there are `given` cuts,
    /// it makes those and no others.
    Splitter(const Dataset& dataset, const Selection& selection, Coords grid, Order grid_order, AxisCuts given = {});

    [[nodiscard]] std::int64_t parts() const { return volume(grid_); }
    /// Local variables go to part 0, and those that are not cut to every part.
    [[nodiscard]] Selection part(std::int64_t rank) const;
    /// Whether the parts have less than all of the variable with this number in the dataset.
    [[nodiscard]] bool cuts(std::size_t variable) const;

private:
    struct Cut {
        Box window;
        /// For each of the variable's axes, that of the grid.
        std::vector<std::optional<std::size_t>> grid_axes;
    };
    /// The grid's axis for each axis name.
    using Places = std::map<std::string_view, std::optional<std::size_t>>;

    /// Settles the axes without names.
    [[nodiscard]] Places choose_axes(const Dataset& dataset);
    /// Throws if the given cuts do not fit a variable.
    [[nodiscard]] Places given_axes(const Dataset& dataset) const;
    void cut_by_name(Places places);

    const Selection* selection_;
    Coords grid_;
    Order grid_order_;
    AxisCuts given_;
    std::vector<Cut> cuts_;
    std::shared_ptr<const RegionFinder> finder_;
};

}  // namespace muster::array
