#pragma once

#include <muster/formats/array/gridded/attributes.hpp>
#include <muster/formats/array/netcdf/module/types.hpp>

namespace muster::formats::netcdf::writer {

/// Writes the attributes of one group or variable, with the types that marks among them give.
class Attributes {
public:
    /// `owner` is its path. `id` is `NC_GLOBAL` for the group itself.
    Attributes(const File& file, Types& types, Omissions& omissions, std::string owner, int group, int id)
        : file_(&file), types_(&types), omissions_(&omissions), owner_(std::move(owner)), group_(group), id_(id) {}

    /// Puts `_FillValue`, which netCDF-4 demands in the variable's own `type`, and takes it from `attributes`.
    void put_fill(std::vector<array::Attribute>& attributes, const array::ElementType& element, nc_type type) const;
    void put_all(std::vector<array::Attribute> attributes) const;

private:
    /// Takes the marks that it uses from `attributes`. False if none names a type that this file has.
    [[nodiscard]] bool put_in_named_type(const array::Attribute& attribute,
                                         std::vector<array::Attribute>& attributes) const;
    /// With a mark for what netCDF cannot tell.
    void put_plain(const array::Attribute& attribute, bool as_string) const;
    /// Whether `status` says that the attribute `name` was written.
    bool check(int status, const std::string& name) const;

    const File* file_;
    Types* types_;
    Omissions* omissions_;
    std::string owner_;
    int group_;
    int id_;
};

}  // namespace muster::formats::netcdf::writer
