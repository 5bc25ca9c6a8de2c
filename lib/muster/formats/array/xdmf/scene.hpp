#pragma once

// What viewers get to see of a selection: at each time some grids, and on each grid some fields.

#include <muster/formats/array/xdmf/grids.hpp>

namespace muster::formats::xdmf {

struct Frame {
    /// Nothing if only constants are shown.
    std::optional<double> time;
    /// By the numbers of their grids.
    std::map<std::size_t, std::vector<Field>> fields;
};

struct Scene {
    std::vector<Grid> grids;
    std::vector<Frame> frames;
};

/// Whether it has real numbers on two or three axes.
[[nodiscard]] bool can_be_shown(const gridded::Array& array);

/// Notes what is not shown, and throws if that is all. `output` is for messages.
[[nodiscard]] Scene make_scene(const array::Delivery& delivery, const gridded::Plan& plan, const std::string& output);

}  // namespace muster::formats::xdmf
