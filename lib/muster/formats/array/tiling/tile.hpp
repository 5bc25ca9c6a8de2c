#pragma once

// What the names of axes say of a file that follows no convention.

#include <muster/formats/array/gridded/parts.hpp>

#include <set>

namespace muster::formats::tiling {

/// A view of a file's parts, whose list must not change while it lives.
class Tile {
public:
    explicit Tile(FileParts& parts);

    /// The part that is named like the axis, or else its HDF5 dimension scale, whatever its length. Null if there is
    /// none.
    [[nodiscard]] Part* coordinate_of(const Part& part, std::size_t axis) const;
    /// Null unless the coordinate names a part with two values for each of its own.
    [[nodiscard]] const Part* bounds_of(const Part& coordinate) const;
    [[nodiscard]] bool is_bounds(const Part& part) const;
    /// Neither a coordinate nor the bounds of one.
    [[nodiscard]] bool is_data(const Part& part) const {
        return !coordinates.contains(part.name()) && !is_bounds(part);
    }

    FileParts* file;
    /// By their paths: the parts without steps whose one axis is their own.
    std::map<std::string_view, Part*> coordinates;

private:
    /// Without their groups.
    std::set<std::string_view> bounds_names_;
};

[[nodiscard]] std::vector<Tile> tiles_of(std::span<FileParts> files);

/// All the cells of a part without steps.
[[nodiscard]] Bytes cells_of(const Part& part);

/// Gives `names` to the axes of each part that has so many and no names, and an axis of its own to a list that is
/// called like one of them. Returns whether any part took the names.
bool name_axes(std::span<FileParts> files, const std::vector<std::string>& names);

/// Lets the file's scalars differ from those of other ranks, unless they say when or where its values are.
void give_scalars_to_rank(FileParts& file);

}  // namespace muster::formats::tiling
