#pragma once

#include <array>
#include <charconv>
#include <string>

namespace muster {

/// An integer in decimal, or a float with the fewest digits that read back exactly ("nan", "inf" and "-inf" too).
template <class Number>
void append_number(std::string& out, Number value) {
    std::array<char, 48> digits;
    out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr);
}

}  // namespace muster
