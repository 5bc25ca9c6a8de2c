#include <muster/array/element_text.hpp>

#include <muster/array/numbers.hpp>
#include <muster/array/view.hpp>
#include <muster/base/text/parse.hpp>

#include <fmt/ranges.h>

#include <cmath>

namespace muster::array {
namespace {

constexpr unsigned half_sign = 0x8000;
constexpr unsigned half_infinity = 0x7C00;
constexpr unsigned half_nan = 0x7E00;

std::uint16_t to_half(double value) {
    unsigned bits = std::isnan(value) ? half_nan : half_infinity;
    if (const double magnitude = std::fabs(value); magnitude < 0x1p16) {
        const int exponent = std::max(std::ilogb(magnitude), -14);
        bits = static_cast<unsigned>(std::lrint(std::ldexp(magnitude, 10 - exponent)) + ((exponent + 14) << 10U));
    }
    return static_cast<std::uint16_t>(bits | (std::signbit(value) ? half_sign : 0));
}

template <class Number>
std::optional<Number> parse_number(std::string_view text) {
    if (text.starts_with('+') && !text.starts_with("+-")) {
        text.remove_prefix(1);
    }
    Number value{};
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

// The double that prints as the shortest decimal which rounds to this half.
double shortest_of_half(std::uint16_t bits) {
    constexpr int most_decimals = 4;
    const double exact = from_half(bits);
    for (int decimals = 0; std::isfinite(exact) && decimals <= most_decimals; ++decimals) {
        const double rounded = *parse_number<double>(fmt::format("{:.{}e}", exact, decimals));
        if (to_half(rounded) == bits) {
            return rounded;
        }
    }
    return exact;
}

// Whatever its sign bit, a NaN is "nan".
template <class Number>
Number tidy(Number value) {
    if constexpr (std::is_floating_point_v<Number>) {
        return std::isnan(value) ? std::numeric_limits<Number>::quiet_NaN() : value;
    } else {
        return value;
    }
}

template <class Real>
std::string complex_text(ByteView element) {
    const Real imaginary = tidy(load<Real>(&element[sizeof(Real)]));
    std::string text;
    append_number(text, tidy(load<Real>(element.data())));
    text += std::signbit(imaginary) ? "" : "+";
    append_number(text, imaginary);
    return text + 'j';
}

// `digits` gets what is no number to JSON, but needs no escapes.
template <class Number, class Word, class Digits, class Text>
void spell(const ElementType& type, ByteView element, const Number& number, const Word& word, const Digits& digits,
           const Text& text) {
    if (with_number_type(type, [&](auto zero) { number(tidy(load<decltype(zero)>(element.data()))); })) {
        return;
    }
    if (type == half_type) {
        number(tidy(shortest_of_half(load<std::uint16_t>(element.data()))));
    } else if (type.kind == Kind::boolean) {
        word(element[0] != 0 ? "true" : "false");
    } else if (type.is_text()) {
        text(text_of(element));
    } else if (type.kind == Kind::complex) {
        digits(type.size == 8 ? complex_text<float>(element) : complex_text<double>(element));
    } else {
        digits(fmt::format("0x{:02x}", fmt::join(element.rbegin(), element.rend(), "")));
    }
}

template <class Real>
std::optional<Bytes> parse_complex(std::string_view text) {
    std::string_view real = text;
    std::string_view imaginary = "0";
    if (text.ends_with('j')) {
        std::size_t sign = text.find_last_of("+-");
        if (sign != std::string_view::npos && sign > 0 && (text[sign - 1] == 'e' || text[sign - 1] == 'E')) {
            sign = text.find_last_of("+-", sign - 1);
        }
        sign = sign == std::string_view::npos ? 0 : sign;
        real = sign == 0 ? "0" : text.substr(0, sign);
        imaginary = text.substr(sign, text.size() - sign - 1);
    }
    const std::optional<Real> x = parse_number<Real>(real);
    const std::optional<Real> y = parse_number<Real>(imaginary);
    return x && y ? std::optional(bytes_of(std::complex<Real>(*x, *y))) : std::nullopt;
}

}  // namespace

void write_element(Rows& rows, const ElementType& type, ByteView element) {
    spell(
        type, element, [&](auto value) { rows.number(value); }, [&](std::string_view word) { rows.literal(word); },
        [&](std::string_view digits) { rows.exact(digits); }, [&](std::string_view text) { rows.text(text); });
}

void write_element(JsonWriter& json, const ElementType& type, ByteView element) {
    const auto string = [&](std::string_view text) { json.string(text); };
    spell(
        type, element, [&](auto value) { json.number(value); }, [&](std::string_view word) { json.raw(word); }, string,
        string);
}

std::string to_text(const ElementType& type, ByteView element) {
    std::string out;
    const auto append = [&](std::string_view text) { out += text; };
    spell(
        type, element, [&](auto value) { append_number(out, value); }, append, append,
        [&](std::string_view text) { out = fmt::format("'{}'", text); });
    return out;
}

void write_attributes(JsonWriter& json, const std::vector<Attribute>& attributes) {
    json.begin_object();
    for (const Attribute& attribute : attributes) {
        json.key(attribute.name);
        if (attribute.is_list) {
            json.begin_array();
        }
        for (std::size_t i = 0; i < attribute.count(); ++i) {
            write_element(json, attribute.type, attribute.element(i));
        }
        if (attribute.is_list) {
            json.end_array();
        }
    }
    json.end_object();
}

std::optional<Bytes> parse_element(std::string_view text, const ElementType& type) {
    std::optional<Bytes> element;
    if (type.is_text()) {
        return type.kind == Kind::string || text.size() <= type.size ? Bytes(as_bytes(text)) : element;
    }
    const std::string word = lower_case(trim(text));
    with_number_type(type, [&](auto zero) {
        if (const auto number = parse_number<decltype(zero)>(word)) {
            element = bytes_of(*number);
            normalise(*element, {.type = type});
        }
    });
    if (type.kind == Kind::boolean && (word == "0" || word == "1" || word == "false" || word == "true")) {
        element = bytes_of(word == "1" || word == "true");
    } else if (type.kind == Kind::complex) {
        element = type.size == 8 ? parse_complex<float>(word) : parse_complex<double>(word);
    } else if (const std::optional<double> number = parse_number<double>(word);
               type == half_type && number && std::isinf(from_half(to_half(*number))) == std::isinf(*number)) {
        element = bytes_of(to_half(*number));
    }
    return element;
}

}  // namespace muster::array
