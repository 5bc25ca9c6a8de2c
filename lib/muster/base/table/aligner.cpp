#include <muster/base/table/aligner.hpp>

#include <muster/base/text/parse.hpp>
#include <muster/base/text/text_width.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

namespace muster {
namespace {

constexpr int gap = 2;

// Whole numbers keep their digits.
std::string rounded(std::string_view cell) {
    double value = 0;
    const auto [end, error] = std::from_chars(cell.begin(), cell.end(), value);
    const bool is_float = error == std::errc() && end == cell.end() && cell.find('.') != std::string_view::npos;
    return is_float ? fmt::format("{:.6g}", value) : std::string(cell);
}

}  // namespace

Aligner::Aligner(std::vector<Column> columns, bool has_header, int screen) : has_header_(has_header), screen_(screen) {
    for (Column& column : columns) {
        const int width = has_header ? width_of(column.name) : 0;
        places_.push_back({.column = std::move(column), .whole = width, .rounded = width});
    }
}

std::string Aligner::lines(std::string_view rows) {
    std::vector<std::string_view> cells = split(rows, "\t\n");
    cells.pop_back();
    measure(cells);
    fit();

    std::string text;
    std::vector<std::string_view> names;
    for (const Place& place : places_) {
        names.push_back(place.width > 0 ? std::string_view(place.column.name) : "");
    }
    if (has_header_ && std::exchange(headed_, names) != names) {
        append_line(text, names);
    }
    for (std::size_t first = 0; first < cells.size(); first += places_.size()) {
        append_line(text, std::span(cells).subspan(first, places_.size()));
    }
    return text;
}

std::string Aligner::footer() const {
    std::string names;
    for (const Place& place : places_) {
        names += place.is_dropped ? (names.empty() ? "" : ", ") + place.column.name : "";
    }
    return names.empty() ? "" : fmt::format("(--to table also shows {})\n", names);
}

void Aligner::measure(std::span<const std::string_view> cells) {
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
        Place& place = places_[cell % places_.size()];
        place.has_cells = place.has_cells || !cells[cell].empty();
        place.whole = std::max(place.whole, width_of(cells[cell]));
        if (place.column.slack == Column::Slack::digits) {
            place.rounded = std::max(place.rounded, width_of(rounded(cells[cell])));
        }
    }
}

void Aligner::fit() {
    // One long cell should not push every other row off the screen.
    constexpr int widest = 48;
    constexpr int legible = 24;
    constexpr int least = 12;
    if (screen_ == 0 || std::ranges::none_of(places_, &Place::has_cells)) {
        for (Place& place : places_) {
            place.width = std::clamp(place.whole, 1, widest);
        }
        return;
    }
    while (!squeeze(legible)) {
        if (!drop_spare()) {
            static_cast<void>(squeeze(least));
            return;
        }
    }
}

bool Aligner::squeeze(int least_text) {
    for (Place& place : places_) {
        const int most = place.column.slack == Column::Slack::text ? screen_ : place.whole;
        place.width = place.has_cells && !place.is_dropped ? std::min(place.whole, most) : 0;
    }
    if (excess() > 0) {
        for (Place& place : places_) {
            place.width = std::min(place.width, place.column.slack == Column::Slack::digits ? place.rounded : screen_);
        }
    }
    const auto slack_of = [&](const Place& place) {
        return place.column.slack == Column::Slack::text ? place.width - least_text : 0;
    };
    for (int over = excess(); over > 0; --over) {
        Place& longest = *std::ranges::max_element(places_, {}, slack_of);
        if (slack_of(longest) <= 0) {
            return false;
        }
        --longest.width;
    }
    return true;
}

bool Aligner::drop_spare() {
    const auto spare_of = [](const Place& place) { return place.width > 0 ? place.column.spare : 0; };
    const int highest = spare_of(*std::ranges::max_element(places_, {}, spare_of));
    for (Place& place : places_) {
        place.is_dropped = place.is_dropped || (highest > 0 && spare_of(place) == highest);
    }
    return highest > 0;
}

int Aligner::excess() const {
    int width = -gap;
    for (const Place& place : places_) {
        width += place.width > 0 ? place.width + gap : 0;
    }
    return width - screen_;
}

void Aligner::append_line(std::string& text, std::span<const std::string_view> cells) const {
    std::string line;
    for (std::size_t column = 0; column < cells.size(); ++column) {
        const Place& place = places_[column];
        if (place.width == 0) {
            continue;
        }
        std::string cell(cells[column]);
        if (screen_ > 0 && place.width < place.whole && place.column.slack != Column::Slack::none) {
            cell = place.column.slack == Column::Slack::text ? fitted(cell, place.width) : rounded(cell);
        }
        const int padding = std::max(place.width - width_of(cell), 0);
        const bool right = place.column.align == Column::Align::right;
        line.append(right ? padding : 0, ' ').append(cell).append(right ? gap : padding + gap, ' ');
    }
    text.append(line, 0, line.find_last_not_of(' ') + 1).push_back('\n');
}

}  // namespace muster
