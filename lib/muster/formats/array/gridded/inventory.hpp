#pragma once

// What a netCDF or HDF5 file holds, before any convention is applied to it.

#include <muster/array/numbers.hpp>
#include <muster/array/source.hpp>
#include <muster/base/io/input_file.hpp>

namespace muster::formats {

/// The cells of one array of a file, in the file's own coordinates. Safe on several threads at once.
class Elements {
public:
    Elements() = default;
    Elements(const Elements&) = delete;
    Elements& operator=(const Elements&) = delete;
    virtual ~Elements() = default;

    virtual void read(const array::View& into, const array::ReadAhead& ahead) const = 0;
    /// The shape of the cells that are decoded together. Empty if they lie plainly in C order.
    [[nodiscard]] virtual array::Coords grain() const { return {}; }
    /// Of a view: the other files that hold its cells, and their bytes together.
    [[nodiscard]] virtual std::span<const FileIdentity> other_files() const { return {}; }
    [[nodiscard]] virtual std::uint64_t size_of_other_files() const { return 0; }
};

struct Dimension {
    /// A path.
    std::string name;
    std::int64_t length = 0;
    bool unlimited = false;
};

struct StoredArray {
    /// With all its axes and attributes. A string's size is that of the longest.
    array::Variable variable;
    array::Coords shape;
    /// The end of an unlimited first axis that was never written, and reads as the fill value.
    std::int64_t unwritten = 0;
    std::shared_ptr<const Elements> elements;
};

struct Inventory {
    InputPointer file;
    bool is_netcdf = false;
    /// Of netCDF, in the order of their ids.
    std::vector<Dimension> dimensions;
    /// Those of a group are named "group/name".
    std::vector<array::Attribute> attributes;
    std::vector<StoredArray> arrays;
    /// What was left out and why, without the file's name.
    std::vector<std::string> omissions;
    /// Some of those are arrays.
    bool lacks_arrays = false;
    /// Of all else that the file holds.
    Account account;
};

using array::find_attribute;
using array::text_attribute;

/// Nothing if there is no such attribute, or if it holds anything but whole numbers that an index could be.
[[nodiscard]] MUSTER_INTERNAL std::optional<array::Coords> integers_attribute(
    const std::vector<array::Attribute>& attributes, std::string_view name);
/// The same, for one number.
[[nodiscard]] MUSTER_INTERNAL std::optional<std::int64_t> integer_attribute(
    const std::vector<array::Attribute>& attributes, std::string_view name);
/// With the marks that describe it.
MUSTER_INTERNAL void drop_attribute(std::vector<array::Attribute>& attributes, std::string_view name);
/// Text without the NULs at its end; fixed-width characters if it has others.
[[nodiscard]] MUSTER_INTERNAL array::Attribute attribute_of_characters(std::string name, ByteView characters);
/// What `_FillValue`, or else `missing_value`, says. Empty if neither does.
[[nodiscard]] MUSTER_INTERNAL Bytes stated_fill(const array::Variable& variable);
/// For the account, of an attribute that is named like a mark and is none.
[[nodiscard]] MUSTER_INTERNAL std::string reserved_name_text(std::string_view name);

/// Null if there is none.
[[nodiscard]] MUSTER_INTERNAL const Dimension* dimension_seen_from(const Inventory& inventory, const std::string& group,
                                                                   const std::string& name);
/// Whether its first axis is an unlimited dimension of that name.
[[nodiscard]] bool has_records(const Inventory& inventory, const StoredArray& stored, const std::string& records);

/// Enters the bytes after the `end` of the file's contents in its account, unless they are zeros, which pad it.
MUSTER_INTERNAL void account_for_tail(Inventory& inventory, std::uint64_t end);

}  // namespace muster::formats
