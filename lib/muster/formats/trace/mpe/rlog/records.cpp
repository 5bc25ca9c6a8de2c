#include <muster/formats/trace/mpe/rlog/records.hpp>

#include <muster/base/text/parse.hpp>

#include <charconv>

namespace muster::formats::rlog {
namespace {

// clang-format off
constexpr std::array<std::pair<std::string_view, std::uint32_t>, 16> x11_colours{{
    {"black", 0x000000}, {"blue", 0x0000FF}, {"brown", 0xA52A2A}, {"coral", 0xFF7F50}, {"cyan", 0x00FFFF},
    {"gold", 0xFFD700}, {"gray", 0xBEBEBE}, {"green", 0x00FF00}, {"magenta", 0xFF00FF}, {"maroon", 0xB03060},
    {"orange", 0xFFA500}, {"pink", 0xFFC0CB}, {"purple", 0xA020F0}, {"red", 0xFF0000}, {"white", 0xFFFFFF},
    {"yellow", 0xFFFF00}}};
// clang-format on

std::optional<std::uint32_t> rgb_of(std::string_view colour) {
    if (colour.size() == 7 && colour[0] == '#') {
        std::uint32_t rgb = 0;
        const char* const end = colour.data() + colour.size();
        return std::from_chars(&colour[1], end, rgb, 16).ptr == end ? std::optional(rgb) : std::nullopt;
    }
    // ALOG and CLOG put a stipple after a colon.
    const std::string name = lower_case(colour.substr(0, colour.find(':')));
    for (const auto& [known, rgb] : x11_colours) {
        if (known == name) {
            return rgb;
        }
    }
    return std::nullopt;
}

std::string hex_colour(std::string_view text) {
    std::string hex = "#";
    for (const std::string_view word : split(text, " ")) {
        if (const std::optional<std::int64_t> value = to_integer(word); value && *value >= 0 && *value < 256) {
            hex += fmt::format("{:02x}", *value);
        } else if (!word.empty()) {
            return std::string(text);
        }
    }
    return hex.size() == 7 ? hex : std::string(text);
}

}  // namespace

trace::Name name_of(const Fields& state) {
    return {.text = state.text(32, name_size), .colour = hex_colour(state.text_view(8, colour_size))};
}

std::optional<std::string> rgb_text(std::string_view colour) {
    const std::optional<std::uint32_t> rgb = rgb_of(colour);
    if (!rgb) {
        return std::nullopt;
    }
    return fmt::format("{} {} {}", *rgb >> 16U, *rgb >> 8U & 0xFFU, *rgb & 0xFFU);
}

std::optional<bool> byte_order(ByteView head, std::int32_t type, std::int32_t length) {
    for (const bool big_endian : {false, true}) {
        const Fields prefix(head.data(), big_endian);
        if (head.size() >= prefix_size && prefix.integer(0) == type && prefix.integer(4) == length) {
            return big_endian;
        }
    }
    return std::nullopt;
}

}  // namespace muster::formats::rlog
