#pragma once

// A type of HDF5 or netCDF-4 in full, and the text in which it travels as a mark. libhdf5's own encoding would do for
// HDF5 alone, and its decoder trusts its input.

#include <muster/array/model.hpp>

#include <optional>

namespace muster::formats::gridded {

/// Only types of fixed size can be parts of others.
struct MUSTER_INTERNAL Datatype {
    enum class Class : std::uint8_t { number, bitfield, enumeration, string, opaque, array, compound };
    enum class Padding : std::uint8_t { null_terminated, nulls, spaces };
    struct Member {
        /// An enumeration's value, or a compound's offset.
        std::int64_t number = 0;
        std::string name;
        bool operator==(const Member&) const = default;
    };

    Class family = Class::number;
    /// An integer or a real for the first three classes, and text for a string. For the others, as many characters as
    /// they have bytes.
    array::StoredType stored;
    Padding padding = Padding::nulls;
    bool is_utf8 = false;
    /// Of an opaque type.
    std::string tag;
    /// Of an array.
    array::Coords shape;
    std::vector<Member> members;
    /// An array's element, or one for each of a compound's members.
    std::vector<Datatype> parts;
    /// Its path, if it is a named type.
    std::string name;

    /// What stands for `type` when no mark says otherwise: h5py's choice.
    [[nodiscard]] static Datatype of(const array::ElementType& type);
    /// Nothing if `text` describes no type.
    [[nodiscard]] static std::optional<Datatype> parse(std::string_view text);
    /// A line for the type, and lines for its members and parts. Names must hold no line break.
    [[nodiscard]] std::string text() const;

    /// What the model has in its place. That is a number, if it is one by h5py's conventions.
    [[nodiscard]] array::StoredType element() const;
    /// Whether the model has only its bytes.
    [[nodiscard]] bool is_raw() const { return family != Class::string && element().type.is_text(); }
    /// As the model holds its elements: a number is little-endian there, and raw bytes are as they were.
    [[nodiscard]] Datatype normalised() const;
    [[nodiscard]] Datatype unnamed() const;

    bool operator==(const Datatype& other) const { return text() == other.text(); }
};

/// The text in an element of a string type of fixed size.
[[nodiscard]] MUSTER_INTERNAL std::string_view without_padding(ByteView element, Datatype::Padding padding);

}  // namespace muster::formats::gridded
