#pragma once

#include <muster/trace/text/sheet.hpp>

namespace muster::plot {

/// As the content of an element.
[[nodiscard]] std::string html_text(std::string_view text);

/// The first rows of a sheet under a heading, or nothing if it has none. `command` prints them all.
[[nodiscard]] std::string html_table(std::string_view heading, const trace::Sheet& sheet, std::size_t row_limit,
                                     std::string_view command);

}  // namespace muster::plot
