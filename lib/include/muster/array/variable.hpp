#pragma once

// The array model: boxes, element types, attributes and variables.

#include <muster/base.hpp>

#include <complex>

namespace muster::array {

/// One number for each axis, slowest axis first. A scalar has none.
using Coords = std::vector<std::int64_t>;

constexpr std::size_t max_axes = 16;

/// The cells of an array of this shape. Their count must fit.
[[nodiscard]] MUSTER_API std::int64_t volume(const Coords& shape);

/// The cells from `origin` up to, and without, `origin + shape`.
struct MUSTER_API Box {
    Coords origin;
    Coords shape;

    [[nodiscard]] static Box whole(const Coords& shape) { return {.origin = Coords(shape.size(), 0), .shape = shape}; }

    [[nodiscard]] std::size_t axes() const { return shape.size(); }
    [[nodiscard]] std::int64_t end(std::size_t axis) const { return origin[axis] + shape[axis]; }
    [[nodiscard]] bool empty() const { return volume(shape) == 0; }
    [[nodiscard]] bool contains(const Box& other) const;
    [[nodiscard]] bool meets(const Box& other) const;
    /// Safe for any numbers, so it can vet a box from outside.
    [[nodiscard]] bool lies_in(const Coords& array_shape) const;

    bool operator==(const Box&) const = default;
    bool operator<(const Box& other) const {
        return origin != other.origin ? origin < other.origin : shape < other.shape;
    }
};

/// What an element is. The numbers are those of muster-array(5).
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

/// A writer's own number for a moment of its run.
using Step = std::int64_t;
/// Stands for the step of a constant, which has none.
constexpr Step no_step = std::numeric_limits<Step>::min();
constexpr std::int64_t no_rank = -1;

/// Fortran order has the fastest axis first.
enum class Order : std::uint8_t { c, fortran };

template <class T>
[[nodiscard]] Bytes bytes_of(const T& value) {
    return Bytes(ByteView(reinterpret_cast<const std::uint8_t*>(&value), sizeof value));
}

/// Lays out `texts` as elements of the type that it returns. Throws if one holds a NUL or is too long.
MUSTER_API ElementType pad_strings(std::span<const std::string> texts, Bytes& elements);
/// An element of either text type, without the NULs that end it.
[[nodiscard]] MUSTER_API std::string_view text_of(ByteView element);

struct MUSTER_API Attribute {
    std::string name;
    ElementType type;
    /// A list may have any number of elements. Otherwise there is one.
    bool is_list = false;
    Bytes elements;

    [[nodiscard]] static Attribute text(std::string name, const std::string& value);
    [[nodiscard]] static Attribute texts(std::string name, const std::vector<std::string>& values);
    template <class T>
    [[nodiscard]] static Attribute number(const std::string& name, T value) {
        return {.name = name, .type = type_of<T>(), .elements = bytes_of(value)};
    }
    template <class T>
    [[nodiscard]] static Attribute numbers(const std::string& name, const std::vector<T>& values) {
        Attribute list{.name = name, .type = type_of<T>(), .is_list = true};
        for (const T value : values) {
            std::memcpy(list.elements.extend(sizeof value), &value, sizeof value);
        }
        return list;
    }

    [[nodiscard]] std::size_t count() const { return elements.size() / type.size; }
    [[nodiscard]] ByteView element(std::size_t index) const {
        return ByteView(elements).subspan(index * type.size, type.size);
    }
    bool operator==(const Attribute&) const = default;
};

/// What holds for a variable at every step. Its shape may change, so that is not here.
struct Variable {
    /// A path, such as "/fields/T". A leading slash makes no difference.
    std::string name;
    ElementType type;
    std::size_t axes = 0;
    /// Empty, or one for each axis.
    std::vector<std::string> axis_names;
    /// Empty, or the element that stands for "no value".
    Bytes fill;
    std::vector<Attribute> attributes;
    /// The same at every step.
    bool constant = false;
    /// A block for each rank, with no global shape.
    bool local = false;
    /// For muster's own use: an input leaves out the attributes, which are those of an earlier input.
    bool repeats_definition = false;
};

/// Which of a job's writers made a file.
struct Identity {
    std::int64_t rank = no_rank;
    /// 0 if unknown.
    std::int64_t writers = 0;
};

}  // namespace muster::array
