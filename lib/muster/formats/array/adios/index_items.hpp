#pragma once

// What the indexes of variables and of attributes have in common, in BP3 and BP4. All throw `Malformed`.

#include <muster/array/element_type.hpp>
#include <muster/base/bytes.hpp>
#include <muster/base/fail.hpp>

#include <map>

namespace muster::formats::adios {

/// The tags of the items that describe a block or an attribute's value.
enum Tag : std::uint8_t {
    value = 0,
    least = 1,
    greatest = 2,
    header_offset = 3,
    dimensions = 4,
    variable_id = 5,
    payload_offset = 6,
    file_number = 7,
    step_number = 8,
    statistics_bitmap = 9,
    statistics = 10,
    ranges = 12,
};

constexpr std::uint8_t string_code = 9;
constexpr std::uint8_t strings_code = 12;

inline array::ElementType number_type_of(std::uint8_t code) {
    using array::type_of;
    static const std::map<std::uint8_t, array::ElementType> types{{0, type_of<std::int8_t>()},
                                                                  {1, type_of<std::int16_t>()},
                                                                  {2, type_of<std::int32_t>()},
                                                                  {4, type_of<std::int64_t>()},
                                                                  {5, type_of<float>()},
                                                                  {6, type_of<double>()},
                                                                  {7, type_of<long double>()},
                                                                  {10, type_of<std::complex<float>>()},
                                                                  {11, type_of<std::complex<double>>()},
                                                                  {50, type_of<std::uint8_t>()},
                                                                  {51, type_of<std::uint16_t>()},
                                                                  {52, type_of<std::uint32_t>()},
                                                                  {54, type_of<std::uint64_t>()},
                                                                  {55, type_of<std::int8_t>()}};
    if (!types.contains(code)) {
        malformed("there is no element type {}", code);
    }
    return types.at(code);
}

inline std::string_view get_name(ByteReader& reader) { return as_text(reader.bytes(reader.get<std::uint16_t>())); }

}  // namespace muster::formats::adios
