#pragma once

// Elements as numbers to reckon with.

#include <muster/array/model.hpp>

#include <optional>

namespace muster::array {

[[nodiscard]] double from_half(std::uint16_t bits);

/// Calls `body` with a value of the C++ type for `type`, and says whether there is one.
template <class Body>
bool with_number_type(const ElementType& type, const Body& body) {
    const auto any_of = [&](auto... zeros) {
        return ((type == type_of<decltype(zeros)>() && (body(zeros), true)) || ...);
    };
    return any_of(0.0F, 0.0, std::int32_t{}, std::int64_t{}, std::int8_t{}, std::int16_t{}, std::uint8_t{},
                  std::uint16_t{}, std::uint32_t{}, std::uint64_t{}, 0.0L);
}

/// Nothing for text, and for another machine's long double.
[[nodiscard]] MUSTER_INTERNAL std::optional<std::complex<long double>> to_number(const ElementType& type,
                                                                                 ByteView element);

/// Null if there is none.
[[nodiscard]] MUSTER_INTERNAL const Attribute* find_attribute(const std::vector<Attribute>& attributes,
                                                              std::string_view name);
/// Empty if there is no such text.
[[nodiscard]] MUSTER_INTERNAL std::string_view text_attribute(const std::vector<Attribute>& attributes,
                                                              std::string_view name);

/// One of an attribute's values as an element of `type`, if it can be one.
[[nodiscard]] MUSTER_INTERNAL std::optional<Bytes> element_of(const Attribute& attribute, const ElementType& type,
                                                              std::size_t index = 0);
/// Its own type, or the unsigned one that netCDF's `_Unsigned` asks for.
[[nodiscard]] MUSTER_INTERNAL ElementType number_type_of(const Variable& variable);

/// The elements that stand for "no value": the fill value, and those of `_FillValue` and `missing_value`. For a float
/// with none, what netCDF leaves in unwritten cells.
[[nodiscard]] MUSTER_INTERNAL std::vector<Bytes> fill_values(const Variable& variable);

/// What netCDF's `scale_factor` and `add_offset` make of stored values.
struct MUSTER_INTERNAL Packing {
    double scale = 1;
    double offset = 0;

    [[nodiscard]] static Packing of(const Variable& variable);
    [[nodiscard]] bool changes_nothing() const { return scale == 1 && offset == 0; }
};

/// Appends each element's value, or a complex one's magnitude; NaN for one of `fills`. Returns how many those were.
/// Elements that are no numbers count as 0.
template <class Real>
MUSTER_INTERNAL std::size_t append_numbers(const ElementType& type, ByteView elements, const std::vector<Bytes>& fills,
                                           Buffer<Real>& out);

}  // namespace muster::array
