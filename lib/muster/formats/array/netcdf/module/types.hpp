#pragma once

#include <muster/formats/array/gridded/datatype.hpp>
#include <muster/formats/array/netcdf/module/dimensions.hpp>

namespace muster::formats::netcdf::writer {

/// Defines the user-defined types of one file. Each has a name, so a type without one stays a mark.
class Types {
public:
    Types(const File& file, const Dimensions& dimensions) : file_(&file), dimensions_(&dimensions) {}

    /// Defines those that netCDF can have, and returns the paths of the others.
    [[nodiscard]] std::vector<std::string> define_named(std::map<std::string, gridded::Datatype> types);
    /// Nothing unless it is one of those.
    [[nodiscard]] std::optional<nc_type> find(const gridded::Datatype& type) const;
    /// For elements without a mark. Characters come one at a time.
    [[nodiscard]] nc_type usual(const array::ElementType& type);

private:
    [[nodiscard]] bool is_free(const std::string& path) const;
    /// Nothing if netCDF has no such member of a compound, or not yet.
    [[nodiscard]] std::optional<nc_type> of_member(const gridded::Datatype& type) const;
    [[nodiscard]] bool can_define(const gridded::Datatype& type) const;
    nc_type define(const std::string& path, const gridded::Datatype& type);

    const File* file_;
    const Dimensions* dimensions_;
    std::map<std::string, std::pair<gridded::Datatype, nc_type>> defined_;
};

}  // namespace muster::formats::netcdf::writer
