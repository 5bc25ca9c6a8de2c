#pragma once

#include <muster/array/join/join.hpp>
#include <muster/formats/registry.hpp>

namespace muster::formats {

/// What others need to know of an array format.
struct ArrayTraits {
    /// How much of a dataset its files state.
    enum class Model : std::uint8_t {
        elements,      ///< Only the bytes of one array.
        one_array,     ///< Also that array's type and shape.
        fixed_arrays,  ///< Named arrays with attributes, whose steps are an axis.
        whole,         ///< All that a dataset can have.
    };
    Model model = Model::elements;
    /// Its files do not name their axes, so any names are muster's own.
    bool lacks_axis_names = false;
    /// Its readers expect the coordinates of a variable beside it.
    bool has_coordinates = false;

    [[nodiscard]] bool has_names() const { return model >= Model::fixed_arrays; }
};

/// `format` is one of `array_formats`.
[[nodiscard]] MUSTER_API const ArrayTraits& traits_of(const Format& format);
/// The most that any of its sources states. What a user has given by an option, or by the name of a file, is not
/// stated.
[[nodiscard]] MUSTER_API ArrayTraits traits_of(const array::Dataset& dataset);

}  // namespace muster::formats
