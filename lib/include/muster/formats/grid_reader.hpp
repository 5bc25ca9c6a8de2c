#pragma once

#include <muster/array/dataset.hpp>

#include <map>

namespace muster::formats {

/// An array with one shape, whose steps are its first axis.
struct GridArray {
    /// Without a leading slash.
    std::string path;
    /// A string's is as wide as the longest.
    array::ElementType type;
    array::Coords shape;
    std::vector<std::string> axis_names;
    /// Empty if it has no step axis.
    std::vector<array::Step> steps;
    /// Its step axis would be netCDF's unlimited one.
    bool is_unlimited = false;
    /// With `_FillValue`, if it needs that.
    std::vector<array::Attribute> attributes;
};

/// Reads a dataset as the arrays that its netCDF output would have, without writing that; see muster-array-formats(7).
/// But it holds any type and any name. Safe on several threads at once.
class MUSTER_API GridReader {
public:
    /// `request` chooses variables and steps, but no regions.
    explicit GridReader(const array::Dataset& dataset, const array::Request& request = {});
    GridReader(GridReader&&) noexcept;
    GridReader& operator=(GridReader&&) noexcept;
    ~GridReader();

    [[nodiscard]] const std::vector<GridArray>& arrays() const;
    /// The attributes of each group, by path. The root's is empty.
    [[nodiscard]] const std::map<std::string, std::vector<array::Attribute>>& groups() const;

    /// For each axis of an array, the lengths of parts that are best read together. They follow the inputs' pieces.
    [[nodiscard]] std::vector<array::Coords> tiling(std::size_t number) const;
    /// `box.shape` cells that lie `strides` apart, from `box.origin` on, in C order. Strides are above 0.
    void read(std::size_t number, const array::Box& box, const array::Coords& strides, ByteSpan elements) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace muster::formats
