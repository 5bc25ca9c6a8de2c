#pragma once

#include <muster/base/bytes.hpp>
#include <muster/base/fail.hpp>

#include <charconv>

namespace muster::formats::otf2 {

inline std::string hex_of(ByteView bytes) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string hex;
    for (const std::uint8_t byte : bytes) {
        hex += {digits[byte >> 4U], digits[byte & 15U]};
    }
    return hex;
}

/// Throws `Malformed`.
inline void append_from_hex(Bytes& bytes, std::string_view hex) {
    for (; hex.size() >= 2; hex.remove_prefix(2)) {
        if (std::from_chars(hex.begin(), hex.begin() + 2, *bytes.extend(1), 16).ptr != hex.begin() + 2) {
            malformed("muster's definitions are not in hex");
        }
    }
}

}  // namespace muster::formats::otf2
