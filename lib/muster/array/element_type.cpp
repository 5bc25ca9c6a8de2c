#include <muster/array/element_type.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>

#include <array>
#include <optional>

namespace muster::array {
namespace {

struct Spelling {
    ElementType type;
    std::string_view code;
    std::string_view name;
    std::string_view alias;
};

constexpr std::array<Spelling, 15> spellings{{
    {type_of<bool>(), "b1", "bool", "?"},
    {type_of<std::int8_t>(), "i1", "int8", "byte"},
    {type_of<std::int16_t>(), "i2", "int16", "short"},
    {type_of<std::int32_t>(), "i4", "int32", "intc"},
    {type_of<std::int64_t>(), "i8", "int64", "longlong"},
    {type_of<std::uint8_t>(), "u1", "uint8", "ubyte"},
    {type_of<std::uint16_t>(), "u2", "uint16", "ushort"},
    {type_of<std::uint32_t>(), "u4", "uint32", "uintc"},
    {type_of<std::uint64_t>(), "u8", "uint64", "ulonglong"},
    {half_type, "f2", "float16", "half"},
    {type_of<float>(), "f4", "float32", "single"},
    {type_of<double>(), "f8", "float64", "double"},
    {type_of<long double>(), "f16", "float128", "longdouble"},
    {type_of<std::complex<float>>(), "c8", "complex64", "csingle"},
    {type_of<std::complex<double>>(), "c16", "complex128", "cdouble"},
}};

const Spelling* spelling_of(const ElementType& type) {
    for (const Spelling& spelling : spellings) {
        if (spelling.type == type) {
            return &spelling;
        }
    }
    return nullptr;
}

std::optional<ElementType> spelled(std::string_view text) {
    // Codes keep their case: "U4" is NumPy's Unicode, not "u4".
    const std::string lower = lower_case(text);
    for (const Spelling& spelling : spellings) {
        if (text == spelling.code || lower == spelling.name || lower == spelling.alias) {
            return spelling.type;
        }
    }
    const std::int64_t width = text.starts_with('S') ? to_integer(text.substr(1)).value_or(0) : 0;
    const ElementType characters{.kind = Kind::characters, .size = static_cast<std::size_t>(width)};
    return characters.is_valid() ? std::optional(characters) : std::nullopt;
}

}  // namespace

bool ElementType::is_valid() const {
    if (is_text()) {
        return size >= 1 && size <= max_element_size;
    }
    return kind >= Kind::x87_extended && kind <= Kind::double_double ? size == 16 : spelling_of(*this) != nullptr;
}

std::size_t ElementType::word_size() const {
    if (is_text()) {
        return 1;
    }
    return kind == Kind::complex || kind == Kind::double_double ? size / 2 : size;
}

std::string ElementType::name() const {
    if (const Spelling* spelling = spelling_of(*this)) {
        return std::string(spelling->name);
    }
    switch (kind) {
        case Kind::string:
            return "str";
        case Kind::characters:
            return fmt::format("S{}", size);
        case Kind::x87_extended:
            return "float128-x87";
        case Kind::binary128:
            return "float128-ieee";
        default:
            return "float128-ibm";
    }
}

StoredType parse_type(std::string_view text, std::string_view what) {
    std::string_view rest = trim(text);
    const bool big_endian = rest.starts_with('>');
    if (rest.find_first_of("<>=|") == 0) {
        rest.remove_prefix(1);
    }
    const std::optional<ElementType> type = spelled(rest);
    if (!type) {
        throw Error(Fault::usage, fmt::format("{}: '{}' is not an element type that muster has", what, text),
                    "the types are b1, i1 to i8, u1 to u8, f2 to f16, c8, c16 and S1, S2...; or float32 and the like; "
                    "a leading > means big-endian");
    }
    return {.type = *type, .big_endian = big_endian};
}

std::string numpy_code(const ElementType& type) {
    if (type.is_text()) {
        return fmt::format("|S{}", type.size);
    }
    const Spelling* spelling = spelling_of(type);
    return spelling == nullptr ? "" : fmt::format("{}{}", type.size == 1 ? '|' : '<', spelling->code);
}

}  // namespace muster::array
