#pragma once

#include <muster/formats/array/gridded/datatype.hpp>
#include <muster/formats/array/hdf5/module/calls.hpp>

#include <map>

namespace muster::formats::hdf5::writer {

/// Makes the types of one HDF5 file. Use and drop it under the lock.
class Types {
public:
    explicit Types(const Checker& check) : check_(&check) {}

    /// Gives a type a name in the file.
    void commit(hid_t file, const std::string& path, const gridded::Datatype& type, hid_t link_creation);
    [[nodiscard]] bool has_named(const std::string& path) const { return named_.contains(path); }
    /// False if it has a name that stands for no such type in this file.
    [[nodiscard]] bool can_make(const gridded::Datatype& type) const;
    [[nodiscard]] Id make(const gridded::Datatype& type) const;

private:
    [[nodiscard]] Id real(std::size_t size, std::size_t exponent_bits, std::size_t mantissa_bits) const;
    [[nodiscard]] Id number(const array::StoredType& stored, bool is_bitfield) const;
    [[nodiscard]] Id string(const gridded::Datatype& type) const;
    [[nodiscard]] Id enumeration(const gridded::Datatype& type) const;

    const Checker* check_;
    std::map<std::string, std::pair<gridded::Datatype, Id>> named_;
};

}  // namespace muster::formats::hdf5::writer
