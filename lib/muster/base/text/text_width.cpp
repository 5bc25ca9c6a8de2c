#include <muster/base/text/text_width.hpp>

#include <muster/base/text/characters.hpp>
#include <muster/base/text/escape.hpp>

namespace muster {
namespace {

struct Stretch {
    std::size_t bytes = 0;
    int width = 0;
};

// The longest start of `text` that is no wider than `most`.
Stretch start_of(std::string_view text, int most) {
    Stretch start;
    while (start.bytes < text.size()) {
        const Character next(text.substr(start.bytes));
        const int width = next.code < 0 ? 1 : utf8proc_charwidth(next.code);
        if (start.width + width > most) {
            break;
        }
        start = {.bytes = start.bytes + next.size, .width = start.width + width};
    }
    return start;
}

}  // namespace

int width_of(std::string_view text) { return start_of(text, std::numeric_limits<int>::max() - 2).width; }

std::string fitted(std::string_view text, int most) {
    std::string line = printable_line(text);
    const int width = width_of(line);
    if (width <= most) {
        return line;
    }
    const int kept = std::max(most - 3, 0);
    // A cut that falls within a wide character leaves it out.
    Stretch before_end = start_of(line, width - kept / 3);
    if (before_end.width < width - kept / 3) {
        before_end = start_of(line, width - kept / 3 + 1);
    }
    return line.substr(0, start_of(line, kept - kept / 3).bytes) + "..." + line.substr(before_end.bytes);
}

}  // namespace muster
