#include <muster/formats/array/zarr/values.hpp>

#include <muster/array/element_text.hpp>
#include <muster/base/text/base64.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/array/gridded/attributes.hpp>

#include <fmt/ranges.h>

#include <charconv>

namespace muster::formats::zarr {
namespace {

using array::ElementType;
using array::Kind;
using array::type_of;

constexpr std::string_view characters_name = "null_terminated_bytes";
ElementType part_of(const ElementType& complex) { return {.kind = Kind::real, .size = complex.size / 2}; }

double real_value(const ElementType& type, ByteView element) {
    if (type.size == 2) {
        // Its shortest digits, rounded to a half's 11 bits.
        const auto near = load<double>(array::parse_element(to_text(type, element), type_of<double>())->data());
        const int last_place = std::clamp(std::ilogb(near), -14, 15) - 10;
        return std::ldexp(std::round(std::ldexp(near, -last_place)), last_place);
    }
    return type.size == 4 ? load<float>(element.data()) : load<double>(element.data());
}

// Both of a complex number, or the one of a real.
template <class Read>
std::optional<Bytes> read_parts(Json json, const ElementType& type, const Read& read) {
    if (type.kind != Kind::complex) {
        return read(json, type);
    }
    if (!json.is_array() || simdjson::dom::array(json).size() != 2) {
        return std::nullopt;
    }
    std::optional<Bytes> real = read(json.at(0).value(), part_of(type));
    const std::optional<Bytes> imaginary = read(json.at(1).value(), part_of(type));
    if (!real || !imaginary) {
        return std::nullopt;
    }
    real->append(*imaginary);
    return real;
}

template <class Write>
void write_parts(JsonWriter& json, const ElementType& type, ByteView element, const Write& write) {
    if (type.kind != Kind::complex) {
        write(type, element);
        return;
    }
    json.begin_array();
    write(part_of(type), element.first(type.size / 2));
    write(part_of(type), element.last(type.size / 2));
    json.end_array();
}

// "NaN" stands for one of the NaNs; Zarr spells the others by their bits.
void write_fill_part(JsonWriter& json, const ElementType& type, ByteView element) {
    const std::optional<Bytes> usual = type.kind == Kind::real ? array::parse_element("nan", type) : std::nullopt;
    if (usual && std::isnan(real_value(type, element)) && !std::ranges::equal(*usual, element)) {
        json.string(fmt::format("0x{:02x}", fmt::join(element.rbegin(), element.rend(), "")));
    } else {
        write_value(json, type, element);
    }
}

std::optional<Bytes> read_fill_part(Json json, const ElementType& type) {
    if (type.kind == Kind::characters) {
        return json.is_string() ? from_base64(std::string_view(json)) : std::nullopt;
    }
    const std::string_view text = json.is_string() ? std::string_view(json) : "";
    std::uint64_t bits = 0;
    if (type.kind == Kind::real && text.starts_with("0x") &&
        std::from_chars(text.data() + 2, text.data() + text.size(), bits, 16).ec == std::errc()) {
        return Bytes(ByteView(array::bytes_of(bits)).first(type.size));
    }
    return read_value(json, type);
}

std::optional<ElementType> number_type_named(std::string_view name) {
    for (const Kind kind : {Kind::boolean, Kind::signed_integer, Kind::unsigned_integer, Kind::real, Kind::complex}) {
        for (const std::size_t size : {1, 2, 4, 8, 16}) {
            if (const ElementType type{.kind = kind, .size = size}; type.is_valid() && type.name() == name) {
                return type;
            }
        }
    }
    return std::nullopt;
}

std::optional<ElementType> characters_of(std::uint64_t size) {
    const ElementType type{.kind = Kind::characters, .size = size};
    return type.is_valid() ? std::optional(type) : std::nullopt;
}

}  // namespace

bool holds(const ElementType& type) { return type.is_text() || type.kind <= Kind::complex; }

void write_type(JsonWriter& json, const ElementType& type) {
    if (type.kind == Kind::characters) {
        json.begin_object().key("name").string(characters_name).key("configuration").begin_object();
        json.key("length_bytes").number(type.size).end_object().end_object();
    } else {
        json.string(type.kind == Kind::string ? "string" : type.name());
    }
}

std::optional<ElementType> read_type(Json json) {
    const std::string_view name(json.is_object() ? json["name"].value() : json);
    if (name == characters_name) {
        return characters_of(json["configuration"]["length_bytes"].get_uint64());
    }
    return name == "string" ? array::string_type : number_type_named(name);
}

std::optional<ElementType> type_named(std::string_view name) {
    if (name.starts_with('S')) {
        return characters_of(to_integer(name.substr(1)).value_or(0));
    }
    return name == "str" ? array::string_type : number_type_named(name);
}

// Python reads doubles, so a float's own shortest digits would be another number; and "1" would be an integer.
void write_value(JsonWriter& json, const ElementType& type, ByteView element) {
    const double value = type.kind == Kind::real ? real_value(type, element) : HUGE_VAL;
    if (!std::isfinite(value)) {
        write_element(json, type, element);
        return;
    }
    const std::string digits = fmt::format("{}", value);
    json.raw(digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits);
}

std::optional<Bytes> read_value(Json json, const ElementType& type) {
    if (const std::optional<std::string_view> token = held_token(json)) {
        return type.is_text() ? std::nullopt : array::parse_element(*token, type);
    }
    if (!json.is_string()) {
        return array::parse_element(json_text(json), type);
    }
    const std::string_view text(json);
    const bool has_nul = text.find('\0') != std::string_view::npos;
    return type.kind == Kind::string && has_nul ? std::nullopt : array::parse_element(text, type);
}

// xarray wants a float's as a double in base64.
void write_fill_attribute(JsonWriter& json, const ElementType& type, ByteView element) {
    write_parts(json, type, element, [&](const ElementType& part, ByteView value) {
        if (part.kind == Kind::real) {
            json.string(to_base64(array::bytes_of(real_value(part, value))));
        } else {
            write_value(json, part, value);
        }
    });
}

std::optional<Bytes> read_fill_attribute(Json json, const ElementType& type) {
    return read_parts(json, type, [](Json value, const ElementType& part) -> std::optional<Bytes> {
        const std::optional<Bytes> bits =
            part.kind == Kind::real && value.is_string() ? from_base64(std::string_view(value)) : std::nullopt;
        if (!bits || bits->size() != sizeof(double)) {
            return read_value(value, part);
        }
        // By its digits, a NaN would lose its sign.
        if (const auto number = load<double>(bits->data()); part == type_of<float>() && std::isnan(number)) {
            return array::bytes_of(static_cast<float>(number));
        }
        return gridded::element_of({.type = type_of<double>(), .elements = *bits}, part);
    });
}

std::string fill_text(const ElementType& type, ByteView element) {
    if (type.is_text()) {
        const std::string_view text = array::text_of(element);
        return json_string(type.kind == Kind::string ? std::string(text) : to_base64(as_bytes(text)));
    }
    const std::array<std::uint8_t, 16> zeros{};
    std::string text;
    JsonWriter json(text);
    write_parts(json, type, element.empty() ? ByteView(zeros).first(type.size) : element,
                [&](const ElementType& part, ByteView value) { write_fill_part(json, part, value); });
    return text;
}

std::optional<Bytes> read_fill(Json json, const ElementType& type) {
    std::optional<Bytes> element = read_parts(json, type, read_fill_part);
    const std::size_t most = type.kind == Kind::string ? array::max_element_size : type.size;
    return element && element->size() <= most ? element : std::nullopt;
}

}  // namespace muster::formats::zarr
