#include <muster/formats/trace/mpe/clog2/cargo.hpp>

#include <muster/formats/trace/mpe/clog2/layout/records.hpp>

#include <charconv>
#include <utility>

namespace muster::formats::clog2 {
namespace {

using trace::AttributeValue;

std::optional<AttributeValue> find(ByteView attributes, std::string_view key) {
    for (trace::AttributeReader reader(attributes); reader.next();) {
        if (reader.key() == key) {
            return reader.value();
        }
    }
    return std::nullopt;
}

template <class T>
std::optional<T> from_hex(std::string_view digits) {
    T value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, 16);
    return error == std::errc() && end == digits.end() ? std::optional(value) : std::nullopt;
}

// Nothing unless T holds the value exactly. Unsigned types are the tokens that are shown in hex.
template <class T>
std::optional<T> as(const AttributeValue& value) {
    if constexpr (std::is_unsigned_v<T>) {
        const auto* text = std::get_if<std::string_view>(&value);
        return text != nullptr && text->starts_with("0x") ? from_hex<T>(text->substr(2)) : std::nullopt;
    } else if constexpr (std::is_integral_v<T>) {
        const auto* number = std::get_if<std::int64_t>(&value);
        return number != nullptr && std::in_range<T>(*number) ? std::optional(static_cast<T>(*number)) : std::nullopt;
    } else {
        const auto* number = std::get_if<T>(&value);
        return number != nullptr ? std::optional(*number) : std::nullopt;
    }
}

template <class T>
bool pack(Bytes& cargo, const AttributeValue& value) {
    const std::optional<T> number = as<T>(value);
    if (number) {
        put(cargo, byte_swapped(*number));
    }
    return number.has_value();
}

bool pack(Bytes& cargo, char token, const AttributeValue& value) {
    switch (token) {
        case 'h':
            return pack<std::int16_t>(cargo, value);
        case 'd':
            return pack<std::int32_t>(cargo, value);
        case 'l':
            return pack<std::int64_t>(cargo, value);
        case 'x':
            return pack<std::uint32_t>(cargo, value);
        case 'X':
            return pack<std::uint64_t>(cargo, value);
        case 'e':
            return pack<float>(cargo, value);
        case 'E':
            return pack<double>(cargo, value);
        default:
            const auto* text = std::get_if<std::string_view>(&value);
            if (text != nullptr) {
                put(cargo, byte_swapped(static_cast<std::uint16_t>(text->size())));
                cargo.append(as_bytes(*text));
            }
            return text != nullptr;
    }
}

bool pad(Bytes& cargo) {
    while (cargo.size() < cargo_size) {
        cargo.push_back(0);
    }
    return cargo.size() == cargo_size;
}

}  // namespace

std::string_view text_attribute(ByteView attributes, std::string_view key) {
    const AttributeValue value = find(attributes, key).value_or(AttributeValue());
    return std::holds_alternative<std::string_view>(value) ? std::get<std::string_view>(value) : "";
}

bool CargoLayout::encode_fields(ByteView attributes, Bytes& cargo) const {
    cargo.clear();
    for (const auto& [key, token] : fields_) {
        const std::optional<AttributeValue> value = find(attributes, key);
        if (!value || !pack(cargo, token, *value)) {
            return false;
        }
    }
    return !fields_.empty() && pad(cargo);
}

bool CargoLayout::encode_unformatted(ByteView attributes, Bytes& cargo) const {
    const std::string_view text = text_attribute(attributes, "text");
    const std::string_view hex = text_attribute(attributes, "cargo");
    cargo.clear();
    cargo.append(as_bytes(text));
    for (std::size_t at = 0; text.empty() && at < hex.size(); at += 2) {
        cargo.push_back(from_hex<std::uint8_t>(hex.substr(at, 2)).value_or(0));
    }
    if (cargo.empty() || !pad(cargo)) {
        return false;
    }
    // A reader tries the format first, and takes only printable bytes for a text.
    thread_local trace::Attributes read_back;
    decode(cargo, read_back);
    return text.empty() ? text_attribute(read_back, "cargo") == hex : text_attribute(read_back, "text") == text;
}

CargoLayout::Encoded CargoLayout::encode(ByteView attributes, Bytes& cargo) const {
    std::size_t count = 0;
    for (trace::AttributeReader reader(attributes); reader.next();) {
        ++count;
    }
    std::size_t kept = 0;
    if (encode_fields(attributes, cargo)) {
        kept = fields_.size();
    } else if (encode_unformatted(attributes, cargo)) {
        kept = 1;
    }
    return {.kept = kept, .left_out = count - kept};
}

}  // namespace muster::formats::clog2
