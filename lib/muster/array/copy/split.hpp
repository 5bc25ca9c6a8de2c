#pragma once

#include <muster/array/select/selection.hpp>

namespace muster::array {

/// Cuts a selection into the blocks of a process grid, each axis as numpy.array_split does. The grid lies on the last
/// axes of the largest variable; any other is cut along the axes of those names or, without names, along its last.
class MUSTER_INTERNAL Splitter {
public:
    /// Throws if a variable has a region or changes its shape. `selection` must outlive it.
    Splitter(const Dataset& dataset, const Selection& selection, Coords grid, Order grid_order);

    [[nodiscard]] std::int64_t parts() const { return volume(grid_); }
    /// Local variables go to part 0, and those that are not cut to every part.
    [[nodiscard]] Selection part(std::int64_t rank) const;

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
    void cut_by_name(Places places);

    const Selection* selection_;
    Coords grid_;
    Order grid_order_;
    std::vector<Cut> cuts_;
    std::shared_ptr<const RegionFinder> finder_;
};

}  // namespace muster::array
