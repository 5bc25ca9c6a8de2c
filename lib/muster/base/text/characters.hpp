#pragma once

#include <utf8proc.h>

#include <string_view>

namespace muster {

/// The first of a UTF-8 text.
struct Character {
    /// Negative for a byte that starts no character.
    utf8proc_int32_t code = -1;
    std::size_t size = 1;

    explicit Character(std::string_view text) {
        const auto taken =
            utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
        size = taken > 0 ? taken : 1;
    }
};

}  // namespace muster
