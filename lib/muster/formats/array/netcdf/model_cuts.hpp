#pragma once

// How the models divide a grid among their processes.

#include <muster/array/copy/split.hpp>

namespace muster::formats::netcdf {

enum class Model : std::uint8_t { fms, nemo, roms };

/// The axes of a model's process grid.
constexpr std::size_t along_y = 0;
constexpr std::size_t along_x = 1;

struct Decomposition {
    Model model = Model::fms;
    /// The processes along y and x.
    array::Coords grid;
    /// For NEMO: the fewest rows that the northern tiles may have at a north fold. 0 if there is none.
    std::int64_t north_fold = 0;
};

/// Throws if the dataset lacks the model's dimensions, or if the model could not divide them so.
[[nodiscard]] MUSTER_INTERNAL array::AxisCuts cut_as(const array::Dataset& dataset, const Decomposition& decomposition);

}  // namespace muster::formats::netcdf
