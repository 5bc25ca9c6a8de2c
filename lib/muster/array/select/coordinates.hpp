#pragma once

// Variables that say where another's cells lie, by netCDF's conventions.

#include <muster/array/select/assembly.hpp>
#include <muster/array/tile_cache.hpp>

namespace muster::array {

struct Coordinate {
    /// In the dataset.
    std::size_t number = 0;
    /// For each of its axes, that of the variable which it describes.
    std::vector<std::size_t> axes;
};

/// At its first step. Empty if it has none.
[[nodiscard]] Coords first_shape(const Dataset& dataset, std::size_t number);
/// The variable called `name` in the group of `variable`, or in one above it.
[[nodiscard]] std::optional<std::size_t> find_near(const Dataset& dataset, std::string_view variable,
                                                   std::string_view name);

/// Nothing unless the axes of variable `candidate` are among those of variable `described`: by name or, if they have no
/// names, because just one has its length.
[[nodiscard]] MUSTER_INTERNAL std::optional<Coordinate> as_coordinate(const Dataset& dataset, std::size_t candidate,
                                                                      std::size_t described);

/// The scalar that has the time of each step of variable `number`, with units or without.
[[nodiscard]] std::optional<std::size_t> time_coordinate_of(const Dataset& dataset, std::size_t number);

/// The time of the steps, the variables that are named after the axes, and those of the attribute "coordinates".
[[nodiscard]] MUSTER_INTERNAL std::vector<Coordinate> coordinates_of(const Dataset& dataset, std::size_t described);

/// Reads a coordinate for the cells of a region. Safe on several threads at once.
class MUSTER_INTERNAL CoordinateReader {
public:
    CoordinateReader(const Dataset& dataset, Coordinate coordinate);

    struct Values {
        ElementType type;
        Bytes elements;
        /// Over the box that was asked for: its stride is 0 along the axes that the coordinate lacks.
        View view;
    };
    /// `box` is in the output's coordinates, as those of `described` are. Null if the step has no such coordinate.
    [[nodiscard]] std::unique_ptr<Values> read(const Assembly& described, const Box& box);

private:
    struct Plan {
        Choice choice;
        std::optional<Assembly> assembly;
    };
    [[nodiscard]] std::shared_ptr<const Plan> plan_for(const Assembly& described);

    const Dataset* dataset_;
    Coordinate coordinate_;
    TileCache cache_;
    std::mutex mutex_;
    /// The latest plan, and the step and shape that it is for.
    std::pair<Step, Coords> key_;
    std::shared_ptr<const Plan> plan_;
};

}  // namespace muster::array
