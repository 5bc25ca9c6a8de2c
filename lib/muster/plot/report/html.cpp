#include <muster/plot/report/html.hpp>

#include <muster/base/text/escape.hpp>
#include <muster/base/text/text_width.hpp>
#include <muster/trace/text/findings.hpp>

#include <fmt/core.h>

namespace muster::plot {
namespace {

std::string shown_text(const Column& column, const trace::Cell& cell) {
    const auto* duration = std::get_if<trace::Duration>(&cell);
    const auto* ratio = std::get_if<double>(&cell);
    const auto* reading = std::get_if<trace::Reading>(&cell);
    return duration != nullptr                                  ? trace::rough_time(duration->nanoseconds)
           : ratio != nullptr && column.name.ends_with("share") ? trace::percentage(*ratio)
           : reading != nullptr && !reading->is_integer ? fmt::format("{:.6g}", static_cast<double>(reading->value))
                                                        : fitted(text_of(cell), 90);
}

// A column of counts that are all 0 is left out. A rank may well be 0.
bool says_something(const Column& column, const std::string& text) {
    return !text.empty() &&
           (text != "0" || column.name == "busiest" || column.name == "slowest" || column.name == "index");
}

}  // namespace

std::string html_text(std::string_view text) {
    std::string html;
    for (const char character : printable_line(text)) {
        html += character == '&'   ? "&amp;"
                : character == '<' ? "&lt;"
                : character == '>' ? "&gt;"
                                   : std::string(1, character);
    }
    return html;
}

std::string html_table(std::string_view heading, const trace::Sheet& sheet, std::size_t row_limit,
                       std::string_view command) {
    std::vector<std::vector<std::string>> rows(1);
    std::ranges::transform(sheet.columns, std::back_inserter(rows[0]), &Column::name);
    std::vector<bool> is_filled(sheet.columns.size());
    std::uint64_t count = 0;
    sheet.for_each_row([&](const std::vector<trace::Cell>& cells) {
        rows.resize(std::min<std::uint64_t>(++count, row_limit) + 1);
        for (std::size_t at = 0; count <= row_limit && at < cells.size(); ++at) {
            rows.back().push_back(shown_text(sheet.columns[at], cells[at]));
            is_filled[at] = is_filled[at] || says_something(sheet.columns[at], rows.back().back());
        }
    });
    if (count == 0) {
        return "";
    }
    std::string html = fmt::format("<h2>{}</h2>\n<div class=wide><table id={}>\n", heading, sheet.name);
    for (const std::vector<std::string>& row : rows) {
        html += "<tr>";
        for (std::size_t at = 0; at < row.size(); ++at) {
            if (const Column& column = sheet.columns[at]; (is_filled[at] || at < sheet.keys) && !column.on_request) {
                html += fmt::format("<{}{}>{}", &row == rows.data() ? "th" : "td",
                                    column.align == Column::Align::left ? " class=text" : "", html_text(row[at]));
            }
        }
        html += '\n';
    }
    return html +
           fmt::format("</table></div>\n<p class=aside>{}<code>{}</code> prints {}.</p>\n",
                       count > row_limit ? fmt::format("These are the first {} of {} rows. ", row_limit, count) : "",
                       command, count > row_limit ? "them all" : "the exact figures");
}

}  // namespace muster::plot
