#include <muster/base/text/base64.hpp>

namespace muster {
namespace {

constexpr std::string_view base64_digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

}  // namespace

std::string to_base64(ByteView bytes) {
    std::string text;
    for (std::size_t bit = 0; bit < 8 * bytes.size(); bit += 6) {
        const std::size_t at = bit / 8;
        const unsigned pair = (bytes[at] << 8U) | (at + 1 < bytes.size() ? bytes[at + 1] : 0U);
        text += base64_digits[(pair >> (10 - bit % 8)) % 64];
    }
    return text.append((4 - text.size() % 4) % 4, '=');
}

std::optional<Bytes> from_base64(std::string_view text) {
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

}  // namespace muster
