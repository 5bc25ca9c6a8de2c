#include <muster/formats/zarr/values.hpp>

#include <muster/array/element_text.hpp>
#include <muster/base/fail.hpp>
#include <muster/formats/fixed/attributes.hpp>

#include <charconv>

namespace muster::formats::zarr {
namespace {

using array::Attribute;
using array::ElementType;
using array::Kind;
using array::type_of;

constexpr std::string_view characters_name = "null_terminated_bytes";
constexpr std::string_view base64_digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

std::string to_base64(ByteView bytes) {
    std::string text;
    for (std::size_t bit = 0; bit < 8 * bytes.size(); bit += 6) {
        const std::size_t at = bit / 8;
        const unsigned pair = (bytes[at] << 8U) | (at + 1 < bytes.size() ? bytes[at + 1] : 0U);
        text += base64_digits[(pair >> (10 - bit % 8)) % 64];
    }
    return text.append((4 - text.size() % 4) % 4, '=');
}

std::optional<Bytes> from_base64(Json json) {
    std::string_view text;
    if (json.get(text) != simdjson::SUCCESS) {
        return std::nullopt;
    }
    Bytes bytes;
    unsigned bits = 0;
    unsigned count = 0;
    for (const char digit : text.substr(0, text.find('='))) {
        const std::size_t value = base64_digits.find(digit);
        if (value == std::string_view::npos) {
            return std::nullopt;
        }
        bits = (bits << 6U) | static_cast<unsigned>(value);
        count += 6;
        if (count >= 8) {
            count -= 8;
            bytes.push_back(static_cast<std::uint8_t>(bits >> count));
        }
    }
    return bytes;
}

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

bool is_bare_number(Json json) { return json.is_string() && std::string_view(json).starts_with('\0'); }

std::optional<Bytes> read_value(Json json, const ElementType& type) {
    if (json.is_string()) {
        return array::parse_element(std::string_view(json).substr(is_bare_number(json) ? 1 : 0), type);
    }
    if (json.type() == simdjson::dom::element_type::DOUBLE) {
        return array::parse_element(fmt::format("{}", static_cast<double>(json)), type);
    }
    return array::parse_element(simdjson::minify(json), type);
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
    return read_parts(json, type, [](Json value, const ElementType& part) {
        const std::optional<Bytes> bits = part.kind == Kind::real ? from_base64(value) : std::nullopt;
        if (!bits || bits->size() != sizeof(double)) {
            return read_value(value, part);
        }
        return fixed::element_of({.type = type_of<double>(), .elements = *bits}, part);
    });
}

// The narrowest of bool, int64, uint64, float64 and string that holds them all.
std::optional<ElementType> natural_type(const std::vector<Json>& items) {
    const auto all = [&](const auto& test) { return std::ranges::all_of(items, test); };
    if (all([](Json item) { return item.is_int64(); })) {
        return type_of<std::int64_t>();
    }
    if (all([](Json item) { return item.is_uint64(); })) {
        return type_of<std::uint64_t>();
    }
    if (all([](Json item) { return item.is_number() || is_bare_number(item); })) {
        return type_of<double>();
    }
    if (all([](Json item) { return item.is_bool(); })) {
        return type_of<bool>();
    }
    const auto is_text = [](Json item) {
        return item.is_string() && std::string_view(item).find('\0') == std::string_view::npos;
    };
    return all(is_text) ? std::optional(array::string_type) : std::nullopt;
}

bool needs_mark(const Attribute& attribute) {
    const ElementType& type = attribute.type;
    if (type == type_of<std::int64_t>()) {
        return false;
    }
    bool is_plain =
        attribute.count() > 0 && (type.kind == Kind::string || type.kind == Kind::boolean || type == type_of<double>());
    for (std::size_t i = 0; type == type_of<double>() && i < attribute.count(); ++i) {
        is_plain = is_plain && std::isfinite(load<double>(attribute.element(i).data()));
    }
    return !is_plain;
}

std::optional<Attribute> typed_attribute(const std::string& name, bool is_list, const std::vector<Json>& items,
                                         const ElementType& type) {
    Attribute attribute{.name = name, .type = type, .is_list = is_list};
    std::vector<std::string> texts;
    for (const Json item : items) {
        std::optional<Bytes> element = read_value(item, type);
        if (!element || (type.kind == Kind::string && std::ranges::count(*element, 0) > 0)) {
            return std::nullopt;
        }
        if (type.kind == Kind::string) {
            texts.emplace_back(as_text(*element));
            continue;
        }
        attribute.elements.append(*element);
        std::fill_n(attribute.elements.extend(type.size - element->size()), type.size - element->size(), 0);
    }
    if (type.kind == Kind::string) {
        attribute.type = array::pad_strings(texts, attribute.elements);
    }
    return attribute;
}

std::map<std::string_view, ElementType> marked_types(simdjson::dom::object object) {
    std::map<std::string_view, ElementType> types;
    simdjson::dom::array list;
    if (object[types_mark].get(list) != simdjson::SUCCESS) {
        return types;
    }
    for (const Json item : list) {
        const std::string_view text(item);
        const std::string_view type = text.substr(text.rfind(':') + 1);
        types[text.substr(0, text.rfind(':'))] =
            type == "str" ? array::string_type : array::parse_type(type, types_mark).type;
    }
    return types;
}

}  // namespace

bool holds(const ElementType& type) { return type.is_text() || type.kind <= Kind::complex; }

bool is_utf8(std::string_view text) { return simdjson::validate_utf8(text.data(), text.size()); }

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
        const ElementType type{.kind = Kind::characters, .size = json["configuration"]["length_bytes"].get_uint64()};
        return type.is_valid() ? std::optional(type) : std::nullopt;
    }
    for (const Kind kind : {Kind::boolean, Kind::signed_integer, Kind::unsigned_integer, Kind::real, Kind::complex}) {
        for (const std::size_t size : {1, 2, 4, 8, 16}) {
            if (const ElementType type{.kind = kind, .size = size}; type.is_valid() && type.name() == name) {
                return type;
            }
        }
    }
    return name == "string" ? std::optional(array::string_type) : std::nullopt;
}

void write_fill(JsonWriter& json, const ElementType& type, ByteView element) {
    if (type.is_text()) {
        const std::string_view text = array::text_of(element);
        json.string(type.kind == Kind::string ? std::string(text) : to_base64(as_bytes(text)));
        return;
    }
    const std::array<std::uint8_t, 16> zeros{};
    write_parts(json, type, element.empty() ? ByteView(zeros).first(type.size) : element,
                [&](const ElementType& part, ByteView value) { write_value(json, part, value); });
}

Bytes read_fill(Json json, const ElementType& type) {
    std::optional<Bytes> element = read_parts(json, type, [](Json value, const ElementType& part) {
        if (part.kind == Kind::characters) {
            return from_base64(value);
        }
        const std::string_view text = value.is_string() ? std::string_view(value) : "";
        std::uint64_t bits = 0;
        if (part.kind == Kind::real && text.starts_with("0x") &&
            std::from_chars(text.data() + 2, text.data() + text.size(), bits, 16).ec == std::errc()) {
            return std::optional(Bytes(ByteView(array::bytes_of(bits)).first(part.size)));
        }
        return read_value(value, part);
    });
    if (!element || element->size() > (type.kind == Kind::string ? array::max_element_size : type.size)) {
        malformed("the fill value is no {}", type.name());
    }
    return *element;
}

std::vector<std::string> write_attributes(JsonWriter& json, const std::vector<Attribute>& attributes,
                                          const std::optional<ElementType>& owner) {
    std::vector<std::string> lost;
    std::vector<std::string> marks;
    json.begin_object();
    for (const Attribute& attribute : attributes) {
        if (owner && attribute.name == fixed::fill_attribute) {
            // xarray refuses the attribute on text, where `fill_value` alone says it.
            const std::optional<Bytes> element = fixed::element_of(attribute, *owner);
            if (!element || attribute.count() > 1) {
                lost.push_back(attribute.name);
            } else if (!owner->is_text()) {
                write_fill_attribute(json.key(attribute.name), *owner, *element);
            }
            continue;
        }
        if (!holds(attribute.type) || attribute.name == types_mark || !is_utf8(attribute.name)) {
            lost.push_back(attribute.name);
            continue;
        }
        json.key(attribute.name);
        if (attribute.is_list) {
            json.begin_array();
        }
        for (std::size_t i = 0; i < attribute.count(); ++i) {
            write_value(json, attribute.type, attribute.element(i));
        }
        if (attribute.is_list) {
            json.end_array();
        }
        if (needs_mark(attribute)) {
            marks.push_back(attribute.name + ':' + attribute.type.name());
        }
    }
    if (!marks.empty()) {
        json.key(types_mark).begin_array();
        std::ranges::for_each(marks, [&](const std::string& mark) { json.string(mark); });
        json.end_array();
    }
    json.end_object();
    return lost;
}

std::vector<Attribute> read_attributes(simdjson::dom::object object, const std::optional<ElementType>& owner) {
    const std::map<std::string_view, ElementType> types = marked_types(object);
    std::vector<Attribute> attributes;
    for (const auto [key, value] : object) {
        const std::string name(key);
        std::optional<Attribute> attribute;
        if (owner && !owner->is_text() && name == fixed::fill_attribute) {
            if (const std::optional<Bytes> element = read_fill_attribute(value, *owner)) {
                attribute = {.name = name, .type = *owner, .elements = *element};
            }
        }
        std::vector<Json> items{value};
        if (value.is_array()) {
            items.clear();
            for (const Json item : simdjson::dom::array(value)) {
                items.push_back(item);
            }
        }
        const auto marked = types.find(name);
        for (const std::optional<ElementType>& type :
             {marked == types.end() ? std::nullopt : std::optional(marked->second), natural_type(items)}) {
            attribute = attribute || !type ? attribute : typed_attribute(name, value.is_array(), items, *type);
        }
        if (name != types_mark) {
            attributes.push_back(attribute ? *attribute : Attribute::text(name, simdjson::minify(value)));
        }
    }
    return attributes;
}

std::string quote_bare_numbers(std::string_view text) {
    std::string strict;
    for (bool in_string = false; !text.empty();) {
        std::size_t taken = in_string && text.front() == '\\' ? 2 : 1;
        std::string_view bare;
        for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
            bare = !in_string && text.starts_with(word) ? word : bare;
        }
        in_string = in_string != (text.front() == '"');
        if (bare.empty()) {
            strict += text.substr(0, taken);
        } else {
            strict += fmt::format(R"("\u0000{}")", bare);
            taken = bare.size();
        }
        text.remove_prefix(std::min(taken, text.size()));
    }
    return strict;
}

}  // namespace muster::formats::zarr
