#pragma once

#include <muster/base/export.hpp>

#include <complex>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <type_traits>

namespace muster::array {

/// The numbers are those of the file format.
enum class Kind : std::uint8_t {
    boolean = 0,
    signed_integer = 1,
    unsigned_integer = 2,
    real = 3,           ///< IEEE 754, of 2, 4 or 8 bytes.
    complex = 4,        ///< Two reals of 4 or 8 bytes.
    x87_extended = 5,   ///< The long double of x86: 10 bytes, padded with zeros to 16.
    binary128 = 6,      ///< The long double of ARM and RISC-V.
    double_double = 7,  ///< The long double of POWER.
    characters = 8,     ///< A fixed number of bytes.
    string = 9,         ///< Text of any length without NUL. In memory, it is padded with NULs to the longest.
};

constexpr std::size_t max_element_size = std::size_t{1} << 24U;

struct MUSTER_API ElementType {
    Kind kind = Kind::real;
    /// In bytes.
    std::size_t size = 8;

    [[nodiscard]] bool is_valid() const;
    [[nodiscard]] bool is_text() const { return kind == Kind::characters || kind == Kind::string; }
    /// The bytes that a change of byte order reverses at a time.
    [[nodiscard]] std::size_t word_size() const;
    /// As NumPy names it: "float32", "S8", "str".
    [[nodiscard]] std::string name() const;
    /// Equal, but for the lengths of strings.
    [[nodiscard]] bool matches(const ElementType& other) const {
        return kind == other.kind && (size == other.size || kind == Kind::string);
    }
    bool operator==(const ElementType&) const = default;
};

constexpr ElementType half_type{.kind = Kind::real, .size = 2};
constexpr ElementType string_type{.kind = Kind::string, .size = 1};

/// For bool, the integers, float, double, long double, and complex numbers of float and double.
template <class T>
constexpr ElementType type_of() {
    constexpr int digits = std::numeric_limits<T>::digits;
    if constexpr (std::is_same_v<T, bool>) {
        return {.kind = Kind::boolean, .size = 1};
    } else if constexpr (std::is_integral_v<T>) {
        return {.kind = std::is_signed_v<T> ? Kind::signed_integer : Kind::unsigned_integer, .size = sizeof(T)};
    } else if constexpr (std::is_floating_point_v<T> && sizeof(T) <= 8) {
        return {.kind = Kind::real, .size = sizeof(T)};
    } else if constexpr (std::is_floating_point_v<T>) {
        constexpr Kind wide = digits == 113 ? Kind::binary128 : Kind::double_double;
        return {.kind = digits == 64 ? Kind::x87_extended : wide, .size = sizeof(T)};
    } else {
        static_assert(std::is_same_v<T, std::complex<float>> || std::is_same_v<T, std::complex<double>>);
        return {.kind = Kind::complex, .size = sizeof(T)};
    }
}

/// An element type as a foreign file holds it.
struct StoredType {
    ElementType type;
    bool big_endian = false;
};

/// From NumPy's spellings: "f4", ">f8", "float32", "S8". `what` names the option or file in the error.
[[nodiscard]] MUSTER_API StoredType parse_type(std::string_view text, std::string_view what);
/// As in "<f4". Empty for a long double that is not this machine's.
[[nodiscard]] MUSTER_API std::string numpy_code(const ElementType& type);

}  // namespace muster::array
