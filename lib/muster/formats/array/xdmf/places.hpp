#pragma once

#include <muster/formats/array/gridded/write/store.hpp>
#include <muster/formats/array/xdmf/datasets.hpp>

namespace muster::formats::xdmf {

/// The datasets that say where the points of a scene's grids are.
class Places {
public:
    /// Adds them to `datasets`.
    Places(const Scene& scene, Datasets& datasets);

    /// Of a rectilinear grid's axis.
    [[nodiscard]] std::size_t dataset_of(const Ruler& ruler) const { return rulers_.at(ruler); }
    /// Of a curvilinear grid: x, y and z of each point, which is the one form that all readers know.
    [[nodiscard]] std::size_t dataset_of(const Grid& grid) const { return points_.at(grid); }

    void write(const array::Delivery& delivery, const gridded::Plan& datasets, gridded::Store& file) const;

private:
    std::map<Ruler, std::size_t> rulers_;
    std::map<Grid, std::size_t> points_;
};

}  // namespace muster::formats::xdmf
