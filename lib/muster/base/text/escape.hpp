#pragma once

// Text from users' files, made to stay text wherever it is written. The characters that override the direction
// of text, and the line and paragraph separators, count as control characters.

#include <muster/base.hpp>

#include <string>
#include <string_view>

namespace muster {

/// Tab, newline, carriage return and backslash become \t, \n, \r and \\. Other control characters, and bytes that are
/// not UTF-8, become \xNN.
MUSTER_INTERNAL void append_tsv_text(std::string& out, std::string_view text);

/// Whether `text` stands in quotes with others doubled inside, as scripts write TSV. `append_tsv_text` escapes the
/// first quote of such a text.
[[nodiscard]] MUSTER_INTERNAL bool has_doubled_quotes(std::string_view text);

/// Quoted where RFC 4180 needs it. Text that a spreadsheet would run as a formula, or that starts with an apostrophe
/// followed by such text, gets an apostrophe in front.
MUSTER_INTERNAL void append_csv_text(std::string& out, std::string_view text);

/// With its quotes. A byte that is not UTF-8 becomes the text \xNN.
MUSTER_INTERNAL void append_json_string(std::string& out, std::string_view text);

/// For messages: control characters other than newline, and bytes that are not UTF-8, become \xNN.
[[nodiscard]] MUSTER_INTERNAL std::string printable(std::string_view text);
/// The same, and newline becomes \n.
[[nodiscard]] MUSTER_INTERNAL std::string printable_line(std::string_view text);

}  // namespace muster
