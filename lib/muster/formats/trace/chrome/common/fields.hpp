#pragma once

#include <muster/base/fail.hpp>
#include <muster/formats/trace/json/values.hpp>

#include <optional>

namespace muster::formats::chrome {

/// A value as a `Number`, if it is exactly one. Numbers in quotes count.
template <class Number>
[[nodiscard]] std::optional<Number> as_integer(const trace::AttributeValue& value) {
    return std::visit(
        []<class Held>(const Held& held) -> std::optional<Number> {
            if constexpr (std::is_same_v<Held, std::int64_t> || std::is_same_v<Held, std::uint64_t>) {
                return std::in_range<Number>(held) ? std::optional(static_cast<Number>(held)) : std::nullopt;
            } else if constexpr (std::is_same_v<Held, double>) {
                return std::fabs(held) <= 0x1p53 && held == std::trunc(held)
                           ? as_integer<Number>(static_cast<std::int64_t>(held))
                           : std::nullopt;
            } else if constexpr (std::is_same_v<Held, std::string_view>) {
                const auto number = json::number_in(held);
                return number ? as_integer<Number>(*number) : std::nullopt;
            } else {
                return std::nullopt;
            }
        },
        value);
}

/// Looks up the members of a JSON object that has become attributes.
class Fields {
public:
    explicit Fields(ByteView bytes) : bytes_(bytes) {}
    /// Has none unless `value` is an object or a list.
    [[nodiscard]] static Fields of(const trace::AttributeValue& value) {
        const auto* nested = std::get_if<trace::NestedAttributes>(&value);
        return Fields(nested != nullptr ? nested->bytes : ByteView());
    }

    [[nodiscard]] ByteView bytes() const { return bytes_; }
    /// Null if there is none.
    [[nodiscard]] trace::AttributeValue operator[](std::string_view key) const {
        for (trace::AttributeReader reader(bytes_); reader.next();) {
            if (reader.key() == key) {
                return reader.value();
            }
        }
        return {};
    }
    [[nodiscard]] bool has(std::string_view key) const { return (*this)[key].index() != 0; }
    [[nodiscard]] Fields inner(std::string_view key) const { return of((*this)[key]); }
    [[nodiscard]] std::string_view text(std::string_view key) const {
        const trace::AttributeValue value = (*this)[key];
        const auto* text = std::get_if<std::string_view>(&value);
        return text != nullptr ? *text : std::string_view();
    }
    /// Throws `Malformed` if it is out of range, or is missing and there is no `otherwise`.
    template <class Number>
    [[nodiscard]] Number integer(std::string_view key, std::optional<Number> otherwise = {},
                                 Number least = std::numeric_limits<Number>::min(),
                                 Number most = std::numeric_limits<Number>::max()) const {
        const trace::AttributeValue value = (*this)[key];
        const std::optional<Number> number = value.index() == 0 ? otherwise : as_integer<Number>(value);
        if (!number || *number < least || *number > most) {
            malformed("\"{}\" is not a whole number from {} to {}", key, least, most);
        }
        return *number;
    }

private:
    ByteView bytes_;
};

/// `own`, and those of `more` whose keys are new.
[[nodiscard]] inline Bytes with_attributes(ByteView own, const trace::Attributes& more) {
    Bytes all(own);
    for (trace::AttributeReader reader(more); reader.next();) {
        if (!Fields(own).has(reader.key())) {
            all.append(trace::Attributes().add(reader.key(), reader.value()).bytes());
        }
    }
    return all;
}

}  // namespace muster::formats::chrome
