#pragma once

// Labels, dimension scales and maximum shapes, from the names of axes and from marks.

#include <muster/formats/array/gridded/marks.hpp>
#include <muster/formats/array/hdf5/module/attributes.hpp>

namespace muster::formats::hdf5::writer {

[[nodiscard]] std::vector<hsize_t> maximum_shape(const gridded::Array& array);

/// Use it under the lock.
class Axes {
public:
    Axes(const Context& context, const Checker& check, const Attributes& attributes, const gridded::Plan& plan);

    /// Labels the dataset of `array`, and makes it a scale if it is one.
    void describe(hid_t dataset, const gridded::Array& array);
    /// When all datasets are described.
    void attach_scales(hid_t file) const;

private:
    /// For each axis of an array, the paths of its scales.
    using Scales = std::vector<std::vector<std::string>>;

    [[nodiscard]] Scales scales_of(const gridded::Array& array, const std::vector<marks::AxisFact>& facts) const;

    const Context* context_;
    const Checker* check_;
    const Attributes* attributes_;
    std::map<std::string, const gridded::Array*> scales_;
    std::map<std::string, Scales> attached_;
};

}  // namespace muster::formats::hdf5::writer
