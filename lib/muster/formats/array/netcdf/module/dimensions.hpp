#pragma once

#include <muster/formats/array/netcdf/module/file.hpp>

namespace muster::formats::netcdf::writer {

/// Defines each dimension in the group that a mark names, or else in the outermost group whose variables use it.
class Dimensions {
public:
    Dimensions(const File& file, const gridded::Plan& plan) : file_(&file), plan_(&plan) {}

    /// Returns the ids for each array's axes.
    [[nodiscard]] std::vector<std::vector<int>> define_for_arrays();
    /// After those. False if the attribute of `group` stands for no dimension, or its name has another meaning there.
    [[nodiscard]] bool define_marked(const std::string& group, const array::Attribute& attribute);
    /// After those, too. The id of one along `size` characters.
    [[nodiscard]] int for_text(const std::string& group, std::size_t size);

    [[nodiscard]] bool has(const std::string& path) const { return defined_.contains(path); }

private:
    struct Dimension {
        gridded::Axis axis;
        int id;
    };

    /// The one of this name that is seen from `group`.
    [[nodiscard]] const Dimension* visible(const std::string& group, const std::string& name) const;
    int define(const std::string& group, const gridded::Axis& axis, bool is_unlimited);
    int for_steps(const gridded::Array& array);
    int for_axis(const std::string& group, const gridded::Axis& axis);

    const File* file_;
    const gridded::Plan* plan_;
    std::map<std::string, Dimension> defined_;
};

}  // namespace muster::formats::netcdf::writer
