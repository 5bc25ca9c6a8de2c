#pragma once

// The attributes with which a piece of a split says which cells it has.

#include <muster/formats/array/format.hpp>
#include <muster/formats/array/netcdf/model_cuts.hpp>

namespace muster::formats::netcdf {

/// Whether the models can read files of this format.
[[nodiscard]] MUSTER_INTERNAL bool suits_models(const Format& format);

/// All that it is given must outlive it.
class MUSTER_INTERNAL Labels {
public:
    /// `decomposition` is null, or what `cuts` were made by. Names what the pieces cannot say in this format.
    Labels(const array::Dataset& dataset, const array::Splitter& splitter, const Format& format,
           const Decomposition* decomposition, const array::AxisCuts& cuts);

    /// Makes the attributes of the part's variables true of it, and returns those of its file.
    [[nodiscard]] std::vector<array::Attribute> label(std::int64_t rank, array::Selection& part) const;

private:
    void label_for_model(std::int64_t rank, array::Selection& part, std::vector<array::Attribute>& attributes) const;
    void restate_actual_ranges(array::Selection& part) const;

    const array::Dataset* dataset_;
    const array::Splitter* splitter_;
    const Format* format_;
    const Decomposition* decomposition_;
    const array::AxisCuts* cuts_;
    /// Those of the dataset, less any that place a tile.
    std::vector<array::Attribute> attributes_;
};

}  // namespace muster::formats::netcdf
