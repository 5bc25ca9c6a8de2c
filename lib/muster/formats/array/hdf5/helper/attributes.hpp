#pragma once

// HDF5's attributes as muster's, with marks for what those lack.

#include <muster/formats/array/hdf5/helper/types.hpp>

namespace muster::formats::hdf5::source {

struct FoundType {
    gridded::Datatype type;
    /// Of the named type that it is.
    haddr_t address = HADDR_UNDEF;
};

struct FoundAttributes {
    struct Form {
        FoundType type;
        /// Nothing for a null dataspace.
        std::optional<array::Coords> shape;
    };
    /// In the order of their making, if the file has it. Raw bytes are a list of uint8.
    std::vector<array::Attribute> values;
    std::map<std::string, Form> forms;
    std::string comment;
    /// For messages.
    std::string owner;
};

/// Call it under the lock. Those that cannot be read are entered in `account`, except the two lists that tie dimension
/// scales to datasets, if the object `is_dataset`.
[[nodiscard]] FoundAttributes read_attributes(hid_t object, std::string owner, bool is_dataset, Account& account);

/// Call it under the lock. For each axis, the addresses of its dimension scales. Nothing if another kind of attribute
/// has the name of that list.
[[nodiscard]] std::optional<std::vector<std::vector<haddr_t>>> read_scales(hid_t dataset, std::size_t axes);

/// Makes marks of types and attributes, as one of the two formats shows them.
class Marker {
public:
    /// The arguments outlive it.
    Marker(const std::vector<FoundType>& named_types, bool is_netcdf, Account& account)
        : named_types_(&named_types), is_netcdf_(is_netcdf), account_(&account) {}

    /// Adds the mark `name` to `attributes`, unless output gives elements of `element` that type by itself.
    void mark_type(std::vector<array::Attribute>& attributes, std::string name, const FoundType& found,
                   const array::ElementType& element) const;
    /// The values and their marks.
    [[nodiscard]] std::vector<array::Attribute> take(FoundAttributes& found) const;

private:
    void mark_for_hdf5(array::Attribute& value, const FoundAttributes::Form& form,
                       std::vector<array::Attribute>& marked) const;
    void mark_for_netcdf(array::Attribute& value, const FoundAttributes& found,
                         std::vector<array::Attribute>& marked) const;

    const std::vector<FoundType>* named_types_;
    bool is_netcdf_;
    Account* account_;
};

/// Whether it is the type that netCDF output defines for complex numbers, and so needs no mark.
[[nodiscard]] bool is_our_complex(const gridded::Datatype& type);

}  // namespace muster::formats::hdf5::source
