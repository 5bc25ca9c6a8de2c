#include <muster/array/numbers.hpp>

#include <muster/array/element_text.hpp>
#include <muster/array/view.hpp>
#include <muster/base/text/parse.hpp>

#include <cmath>

namespace muster::array {
namespace {

template <class Real, class Convert>
std::size_t convert_all(ByteView elements, auto size, const std::vector<Bytes>& fills, Real* out,
                        const Convert& convert) {
    const std::size_t count = elements.size() / size;
    for (std::size_t i = 0; i < count; ++i) {
        out[i] = static_cast<Real>(convert(&elements[i * size]));
    }
    std::size_t filled = 0;
    for (Bytes fill : fills) {
        while (fill.size() < size) {
            fill.push_back(0);
        }
        for (std::size_t i = 0; i < count; ++i) {
            const bool is_fill = std::memcmp(&elements[i * size], fill.data(), size) == 0;
            out[i] = is_fill ? std::numeric_limits<Real>::quiet_NaN() : out[i];
            filled += static_cast<std::size_t>(is_fill);
        }
    }
    return filled;
}

// By its digits, so that a float 1e20 becomes the double 1e20.
std::optional<Bytes> spelled_as(const ElementType& type, const Attribute& attribute, std::size_t index) {
    const ByteView element = attribute.element(index);
    return parse_element(attribute.type.is_text() ? std::string(text_of(element)) : to_text(attribute.type, element),
                         type);
}

}  // namespace

double from_half(std::uint16_t bits) {
    constexpr unsigned infinity = 0x7C00;
    const unsigned magnitude = bits & 0x7FFFU;
    const auto exponent = static_cast<int>(magnitude >> 10U);
    double value = std::ldexp((magnitude & 0x3FFU) + (exponent > 0 ? 0x400 : 0), std::max(exponent, 1) - 25);
    if (magnitude >= infinity) {
        value = magnitude == infinity ? HUGE_VAL : std::nan("");
    }
    return bits != magnitude ? -value : value;
}

std::optional<std::complex<long double>> to_number(const ElementType& type, ByteView element) {
    std::optional<std::complex<long double>> number;
    if (with_number_type(type,
                         [&](auto zero) { number = static_cast<long double>(load<decltype(zero)>(element.data())); })) {
        return number;
    }
    if (type == half_type) {
        number = from_half(load<std::uint16_t>(element.data()));
    } else if (type.kind == Kind::boolean) {
        number = element[0] != 0 ? 1 : 0;
    } else if (type == type_of<std::complex<float>>()) {
        number = load<std::complex<float>>(element.data());
    } else if (type == type_of<std::complex<double>>()) {
        number = load<std::complex<double>>(element.data());
    }
    return number;
}

const Attribute* find_attribute(const std::vector<Attribute>& attributes, std::string_view name) {
    const auto found = std::ranges::find(attributes, name, &Attribute::name);
    return found == attributes.end() ? nullptr : &*found;
}

std::string_view text_attribute(const std::vector<Attribute>& attributes, std::string_view name) {
    const Attribute* found = find_attribute(attributes, name);
    return found != nullptr && found->type.is_text() && found->count() == 1 ? text_of(found->element(0)) : "";
}

std::optional<Bytes> element_of(const Attribute& attribute, const ElementType& type, std::size_t index) {
    if (index >= attribute.count()) {
        return std::nullopt;
    }
    if (attribute.type == type && type.kind != Kind::string) {
        return Bytes(attribute.element(index));
    }
    if (attribute.type == type_of<float>() && type == type_of<double>()) {
        return bytes_of<double>(load<float>(attribute.element(index).data()));
    }
    std::optional<Bytes> element = spelled_as(type, attribute, index);
    while (element && element->size() < (type.kind == Kind::characters ? type.size : 1)) {
        element->push_back(0);
    }
    return element;
}

ElementType number_type_of(const Variable& variable) {
    const bool is_unsigned = variable.type.kind == Kind::signed_integer &&
                             lower_case(text_attribute(variable.attributes, "_Unsigned")) == "true";
    return is_unsigned ? ElementType{.kind = Kind::unsigned_integer, .size = variable.type.size} : variable.type;
}

std::vector<Bytes> fill_values(const Variable& variable) {
    std::vector<Bytes> fills;
    if (!variable.fill.empty()) {
        fills.push_back(variable.fill);
    }
    for (const std::string_view name : {"_FillValue", "missing_value"}) {
        const Attribute* attribute = find_attribute(variable.attributes, name);
        for (std::size_t i = 0; attribute != nullptr && !variable.type.is_text() && i < attribute->count(); ++i) {
            // Writers of doubles with a float attribute fill in either.
            const std::optional<Bytes> exact = element_of(*attribute, variable.type, i);
            const bool is_float = attribute->type == type_of<float>() && variable.type == type_of<double>();
            for (const std::optional<Bytes>& fill :
                 {exact, is_float ? spelled_as(variable.type, *attribute, i) : exact}) {
                if (fill && std::ranges::count(fills, *fill) == 0) {
                    fills.push_back(*fill);
                }
            }
        }
    }
    constexpr double netcdf_default = 0x1.ep122;
    if (fills.empty() && variable.type.kind == Kind::real && variable.type != half_type) {
        fills.push_back(variable.type.size == 4 ? bytes_of(static_cast<float>(netcdf_default))
                                                : bytes_of(netcdf_default));
    }
    return fills;
}

Packing Packing::of(const Variable& variable) {
    const auto number = [&](std::string_view name, double otherwise) {
        const Attribute* found = find_attribute(variable.attributes, name);
        const auto value =
            found != nullptr && found->count() == 1 ? to_number(found->type, found->element(0)) : std::nullopt;
        return value ? static_cast<double>(value->real()) : otherwise;
    };
    return {.scale = number("scale_factor", 1), .offset = number("add_offset", 0)};
}

template <class Real>
std::size_t append_numbers(const ElementType& type, ByteView elements, const std::vector<Bytes>& fills,
                           Buffer<Real>& out) {
    Real* const into = out.extend(elements.size() / type.size);
    std::size_t filled = 0;
    const bool is_plain = with_number_type(type, [&]<class Number>(Number) {
        filled = convert_all(elements, std::integral_constant<std::size_t, sizeof(Number)>(), fills, into,
                             [](const std::uint8_t* at) { return load<Number>(at); });
    });
    return is_plain ? filled : convert_all(elements, type.size, fills, into, [&](const std::uint8_t* at) {
        const std::complex<long double> number = to_number(type, {at, type.size}).value_or(0);
        return type.kind == Kind::complex ? std::abs(number) : number.real();
    });
}

template MUSTER_INTERNAL std::size_t append_numbers(const ElementType&, ByteView, const std::vector<Bytes>&,
                                                    Buffer<double>&);
template std::size_t append_numbers(const ElementType&, ByteView, const std::vector<Bytes>&, Buffer<long double>&);

}  // namespace muster::array
