#pragma once

#include <muster/formats/array/gridded/attributes.hpp>
#include <muster/formats/array/hdf5/module/types.hpp>

namespace muster::formats::hdf5::writer {

[[nodiscard]] inline bool holds(const array::ElementType& type) { return type.kind != array::Kind::double_double; }

/// Writes the attributes of one HDF5 file. Use it under the lock.
class Attributes {
public:
    Attributes(const Checker& check, const Types& types, Omissions& omissions)
        : check_(&check), types_(&types), omissions_(&omissions) {}

    /// With the types, the shapes and the comment that marks among them give. Any other mark of HDF5's is lost.
    void put_all(hid_t object, const std::string& owner, std::vector<array::Attribute> attributes) const;
    /// As it is.
    void put(hid_t object, const array::Attribute& attribute) const;
    /// As a C string, which is how dimension scales have their class and their name.
    void put_c_string(hid_t object, const std::string& name, const std::string& text) const;
    /// `elements` are of that type.
    void put_elements(hid_t object, const std::string& name, hid_t type, hid_t space, const void* elements) const;

private:
    /// False if the type or the shape does not fit the value. An empty `shape` is the value's own.
    [[nodiscard]] bool put_as(hid_t object, const array::Attribute& attribute, const gridded::Datatype& type,
                              std::string_view shape) const;

    const Checker* check_;
    const Types* types_;
    Omissions* omissions_;
};

}  // namespace muster::formats::hdf5::writer
