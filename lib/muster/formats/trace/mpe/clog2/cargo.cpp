#include <muster/formats/trace/mpe/clog2/cargo.hpp>

#include <muster/base/text/escape.hpp>
#include <muster/formats/trace/mpe/clog2/layout/records.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace muster::formats::clog2 {
namespace {

constexpr std::string_view tokens = "hdlxXeEs";

std::string key_from_label(std::string_view label) {
    constexpr std::string_view punctuation = " \t\r\n,;:=.()[]";
    label.remove_prefix(std::min(label.find_first_not_of(punctuation), label.size()));
    return std::string(label.substr(0, label.find_last_not_of(punctuation) + 1));
}

// Cargo is big-endian whatever the file is.
template <class T>
T take(ByteReader& reader) {
    return byte_swapped(reader.get<T>());
}

void decode_unformatted(ByteView cargo, trace::Attributes& attributes) {
    const std::string_view text = as_text(cargo).substr(0, as_text(cargo).find('\0'));
    if (!text.empty() && printable(text) == text) {
        attributes.add("text", text);
    } else if (std::ranges::any_of(cargo, [](std::uint8_t byte) { return byte != 0; })) {
        std::string hex;
        for (const std::uint8_t byte : cargo) {
            hex += fmt::format("{:02x}", byte);
        }
        attributes.add("cargo", hex);
    }
}

}  // namespace

CargoLayout::CargoLayout(std::string_view format) {
    std::size_t label_start = 0;
    for (std::size_t at = 0; at + 1 < format.size(); ++at) {
        if (format[at] != '%' || tokens.find(format[at + 1]) == std::string_view::npos) {
            continue;
        }
        std::string key = key_from_label(format.substr(label_start, at - label_start));
        while (key.empty() || key == communicator_key ||
               std::ranges::find(fields_, key, &Field::key) != fields_.end()) {
            key = fmt::format("{}{}", key.empty() ? "value" : key, fields_.size() + 1);
        }
        fields_.push_back({.key = std::move(key), .token = format[at + 1]});
        label_start = at + 2;
    }
}

void CargoLayout::decode_fields(ByteView cargo, trace::Attributes& attributes) const {
    ByteReader reader(cargo);
    for (const auto& [key, token] : fields_) {
        switch (token) {
            case 'h':
                attributes.add(key, std::int64_t{take<std::int16_t>(reader)});
                break;
            case 'd':
                attributes.add(key, std::int64_t{take<std::int32_t>(reader)});
                break;
            case 'l':
                attributes.add(key, take<std::int64_t>(reader));
                break;
            case 'x':
                attributes.add(key, fmt::format("{:#x}", take<std::uint32_t>(reader)));
                break;
            case 'X':
                attributes.add(key, fmt::format("{:#x}", take<std::uint64_t>(reader)));
                break;
            case 'e':
                attributes.add(key, take<float>(reader));
                break;
            case 'E':
                attributes.add(key, take<double>(reader));
                break;
            default:
                attributes.add(key, as_text(reader.bytes(take<std::uint16_t>(reader))));
        }
    }
}

void CargoLayout::decode(ByteView cargo, trace::Attributes& attributes) const {
    attributes.clear();
    try {
        if (!fields_.empty()) {
            decode_fields(cargo, attributes);
            return;
        }
    } catch (const Malformed&) {
        attributes.clear();
    }
    decode_unformatted(cargo, attributes);
}

}  // namespace muster::formats::clog2
