#pragma once

// The data types of Zarr 2 and 3, and what stands for those that the array model lacks.

#include <muster/array/model.hpp>
#include <muster/formats/array/zarr/json.hpp>

namespace muster::formats::zarr {

/// Valid Zarr that muster does not read. It spoils only the node that has it.
struct Unsupported : Error {
    /// `what` follows "muster does not read".
    explicit Unsupported(const std::string& what, Fault fault = Fault::too_new) : Error(fault, what) {}
    /// For the user.
    [[nodiscard]] Error in(const std::string& file) const;
};

/// NumPy's datetime64 or timedelta64, which become the numbers and attributes of the CF conventions.
struct TimeType {
    bool is_date = false;
    /// As CF spells it. Empty for a timedelta64 without one.
    std::string_view unit;
    /// How many of those, or else of months, a stored 1 stands for.
    std::int64_t scale = 1;
    bool counts_months = false;

    [[nodiscard]] std::vector<array::Attribute> attributes() const;
    /// Makes counts of `unit` of stored ones. Throws `Malformed` if one has no room in 64 bits.
    void convert(ByteSpan counts) const;
};

struct DataType {
    /// What the model has in its place.
    array::StoredType stored;
    /// For strings of a fixed number of UTF-32 characters: the bytes of each. Otherwise 0.
    std::size_t utf32_size = 0;
    /// Bytes that are no text, though the model takes them for one.
    bool is_binary = false;
    std::optional<TimeType> time;

    /// Zarr 3's `data_type`, and Zarr 2's `dtype` with the codec that its objects have. Both throw `Unsupported`.
    [[nodiscard]] static DataType of(Json data_type);
    [[nodiscard]] static DataType of_dtype(Json dtype, std::string_view object_codec);

    [[nodiscard]] bool is_string() const { return stored.type.kind == array::Kind::string; }
    /// The codec from elements to bytes.
    [[nodiscard]] std::string_view serialiser() const;
    /// A `fill_value` as the model has it. Throws `Malformed` if it is none of this type.
    [[nodiscard]] Bytes fill_of(Json value) const;
    /// For the account: what an output makes of the type, unless that is the same type.
    [[nodiscard]] std::string_view change() const;
};

/// One of NumPy's names for a type that the model has, such as "<f4". Nothing for any other.
[[nodiscard]] std::optional<array::StoredType> numpy_type(std::string_view name);

}  // namespace muster::formats::zarr
