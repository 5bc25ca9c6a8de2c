#include <cli/options/picture_output.hpp>

#include <cli/screen.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>

#include <cstdlib>
#include <filesystem>

namespace muster::cli {
namespace {

using plot::Medium;

constexpr int largest_side = 4096;

std::string_view from_environment(const char* name) {
    const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets any.
    return value == nullptr ? "" : value;
}

plot::Size text_size(const OutputFile& file, plot::Size least) {
    const winsize window = screen_size();
    if (!file.is_terminal() || window.ws_col == 0) {
        return {80, 24};
    }
    return {std::clamp<int>(window.ws_col, least.width, largest_side),
            std::clamp<int>(window.ws_row, least.height, largest_side)};
}

plot::Size parse_picture_size(const std::string& text, plot::Size least) {
    const std::vector<std::string_view> sides = split(text, "xX,");
    if (sides.size() != 2) {
        fail(Fault::usage, "--size: '{}' is not a width and a height, such as 1200x600", text);
    }
    return {static_cast<int>(parse_integer(sides[0], "--size: the width", least.width, largest_side)),
            static_cast<int>(parse_integer(sides[1], "--size: the height", least.height, largest_side))};
}

}  // namespace

PictureOutput::PictureOutput(Invocation& call)
    : OutputOptions(call, "png|svg|pdf|text", "Default: by FILE's extension, or text") {
    call.option("--size", "WxH", "In pixels (default 1200x600); for text, in characters (default: the terminal's)",
                size_);
    call.option("--color", "auto|always|never", "Colours in text (default: on a terminal)",
                [this](const std::string& text) {
                    colours_ = static_cast<Colours>(parse_choice(text, "--color", {"auto", "always", "never"}));
                });
}

Medium PictureOutput::medium() const {
    constexpr std::array media{Medium::png, Medium::svg, Medium::pdf, Medium::text};
    if (!to().empty()) {
        return media.at(parse_choice(to(), "--to", {"png", "svg", "pdf", "text"}));
    }
    if (path() == "-" || status_of(path()).type == FileStatus::Type::other) {
        return Medium::text;
    }
    return media.at(parse_choice(std::filesystem::path(path()).extension().native(), path() + ": its extension",
                                 {".png", ".svg", ".pdf", ".txt"}));
}

OutputFile PictureOutput::open() const {
    const bool is_text = medium() == Medium::text;
    OutputFile file = OutputFile::atomic(path(), overwrite());
    if (file.is_terminal() && !is_text) {
        throw Error(Fault::usage, "a picture is not written to a terminal", "give -o FILE, or leave out --to");
    }
    return file;
}

plot::Canvas PictureOutput::canvas(const OutputFile& file) const {
    plot::Canvas canvas{.medium = medium()};
    canvas.require_painter();
    if (canvas.is_text()) {
        canvas.size = text_size(file, canvas.least_size());
        const bool can_show =
            file.is_terminal() && from_environment("NO_COLOR").empty() && from_environment("TERM") != "dumb";
        if (colours_ == Colours::always || (colours_ == Colours::automatic && can_show)) {
            canvas.medium = Medium::coloured_text;
        }
    }
    if (!size_.empty()) {
        canvas.size = parse_picture_size(size_, canvas.least_size());
    }
    return canvas;
}

}  // namespace muster::cli
