#pragma once

#include <muster/array/box.hpp>
#include <muster/array/element_type.hpp>
#include <muster/base/bytes.hpp>

#include <algorithm>

namespace muster::array {

/// A writer's own number for a moment of its run.
using Step = std::int64_t;
/// Stands for the step of a constant, which has none.
constexpr Step no_step = std::numeric_limits<Step>::min();
constexpr std::int64_t no_rank = -1;
constexpr std::int64_t max_rank = (std::int64_t{1} << 31U) - 1;
constexpr std::size_t max_name_size = 4096;

/// A text attribute of a file: the name of the axis that its steps came from, such as netCDF's unlimited one.
constexpr std::string_view step_axis_attribute = "muster_step_axis";

/// Fortran order has the fastest axis first.
enum class Order : std::uint8_t { c, fortran };

template <class T>
[[nodiscard]] Bytes bytes_of(const T& value) {
    Bytes bytes;
    put(bytes, value);
    return bytes;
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
            put(list.elements, value);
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
    /// From a source: it leaves out its attributes, which are those of an earlier source.
    bool repeats_definition = false;
};

/// Which of a job's writers made a file.
struct Identity {
    std::int64_t rank = no_rank;
    /// 0 if unknown.
    std::int64_t writers = 0;
};

/// The form of a name by which variables are told apart.
[[nodiscard]] MUSTER_API std::string_view bare_name(std::string_view name);
/// For messages: "'T' at step 3", or "'T'" for a constant.
[[nodiscard]] MUSTER_API std::string describe(const Variable& variable, Step step);
/// Why these cannot be stored; empty if they can.
[[nodiscard]] MUSTER_API std::string flaw_in(const Variable& variable);
[[nodiscard]] MUSTER_API std::string flaw_in(const std::vector<Attribute>& attributes);
[[nodiscard]] MUSTER_API std::string flaw_in(const Identity& identity);

}  // namespace muster::array
