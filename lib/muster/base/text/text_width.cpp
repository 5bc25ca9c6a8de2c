#include <muster/base/text/text_width.hpp>

#include <muster/base/text/escape.hpp>

#include <algorithm>

namespace muster {
namespace {

bool starts_character(unsigned char byte) { return (byte & 0xC0U) != 0x80; }

std::size_t offset_of(std::string_view text, int character) {
    std::size_t at = 0;
    while (at < text.size() && !(starts_character(text[at]) && character-- == 0)) {
        ++at;
    }
    return at;
}

}  // namespace

int length_of(std::string_view text) { return static_cast<int>(std::ranges::count_if(text, starts_character)); }

std::string fitted(std::string_view text, int most) {
    std::string line = printable_line(text);
    const int length = length_of(line);
    if (length <= most) {
        return line;
    }
    const int kept = std::max(most - 3, 0);
    return line.substr(0, offset_of(line, kept - kept / 3)) + "..." + line.substr(offset_of(line, length - kept / 3));
}

}  // namespace muster
