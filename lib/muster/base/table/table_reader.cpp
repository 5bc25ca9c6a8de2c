#include <muster/base/table/table_reader.hpp>

#include <muster/base/bytes.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/text/escape.hpp>
#include <muster/base/text/parse.hpp>

#include <fmt/ranges.h>

#include <charconv>

namespace muster {
namespace {

constexpr std::size_t block_size = std::size_t{1} << 18U;
constexpr std::size_t max_row_size = std::size_t{1} << 26U;

// NumPy starts a header with "# ".
std::string column_name(std::string_view cell) {
    constexpr std::string_view padding = " \t\"#";
    cell.remove_prefix(std::min(cell.find_first_not_of(padding), cell.size()));
    return lower_case(cell.substr(0, cell.find_last_not_of(padding) + 1));
}

struct Header {
    std::size_t offset = 0;
    char delimiter = ',';
    /// The required names that the likeliest line lacks.
    std::vector<std::string_view> lacking;
};

Header find_header(std::string_view text, const std::vector<std::string_view>& required) {
    constexpr std::size_t most_titles = 1000;
    Header best{.lacking = required};
    for (std::size_t begin = 0, lines = 0; begin < text.size() && lines < most_titles; ++lines) {
        const std::size_t end = std::min(text.find_first_of("\r\n", begin), text.size());
        for (const char delimiter : {'\t', ',', ';'}) {
            std::vector<std::string_view> lacking = required;
            for (const std::string_view cell : split(text.substr(begin, end - begin), {&delimiter, 1})) {
                std::erase(lacking, column_name(cell));
            }
            if (lacking.size() < best.lacking.size()) {
                best = {.offset = begin, .delimiter = delimiter, .lacking = std::move(lacking)};
            }
            if (best.lacking.empty()) {
                return best;
            }
        }
        begin = end + 1;
    }
    return best;
}

std::uint64_t line_ends_in(std::string_view text) {
    std::uint64_t count = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        count += static_cast<std::uint64_t>(text[at] == '\n' || (text[at] == '\r' && text.substr(at + 1, 1) != "\n"));
    }
    return count;
}

// These two rewrite a cell where it lies, which they can since it only shrinks.
std::string_view unquoted(std::string_view cell) {
    char* const begin = const_cast<char*>(cell.data());
    char* out = begin;
    for (std::size_t at = 1; at + 1 < cell.size(); ++at) {
        const char c = cell[at];
        at += static_cast<std::size_t>(c == '"');
        *out++ = c;
    }
    return {begin, out};
}

std::string_view unescaped(std::string_view cell) {
    constexpr std::string_view letters = "tnr\\";
    constexpr std::string_view meanings = "\t\n\r\\";
    char* const begin = const_cast<char*>(cell.data());
    char* out = begin;
    while (!cell.empty()) {
        char c = cell[0];
        std::size_t length = 1;
        std::uint8_t byte = 0;
        if (c == '\\' && cell.size() >= 2 && letters.find(cell[1]) != std::string_view::npos) {
            c = meanings[letters.find(cell[1])];
            length = 2;
        } else if (cell.starts_with("\\x") && cell.size() >= 4 &&
                   std::from_chars(&cell[2], cell.data() + 4, byte, 16).ptr == cell.data() + 4) {
            c = static_cast<char>(byte);
            length = 4;
        }
        *out++ = c;
        cell.remove_prefix(length);
    }
    return {begin, out};
}

// Undoes what `append_csv_text` does to keep a spreadsheet from running a cell.
std::string_view unguarded(std::string_view cell) {
    const std::size_t first = cell.find_first_not_of('\'');
    const bool guarded =
        first != 0 && first != std::string_view::npos && cell.substr(first, 1).find_first_of("=+-@\t\r\n") == 0;
    return cell.substr(guarded ? 1 : 0);
}

}  // namespace

TableReader::TableReader(InputPointer file, const std::vector<std::string_view>& required) : file_(std::move(file)) {
    refill();
    const std::string_view all(text_.data(), text_.size());
    const std::string_view text = without_byte_order_mark(all);
    const Header header = find_header(text, required);
    if (!header.lacking.empty()) {
        if (text.find('\0') != std::string_view::npos) {
            throw Error(Fault::wrong_format, file_->name() + ": is not UTF-8 text",
                        "a spreadsheet can save it as \"CSV UTF-8\"");
        }
        throw Error(Fault::wrong_format,
                    fmt::format("{}: line {}: the header lacks the column{} '{}'", file_->name(),
                                1 + line_ends_in(text.substr(0, header.offset)), header.lacking.size() > 1 ? "s" : "",
                                fmt::join(header.lacking, "', '")),
                    fmt::format("a line must name the columns {}, with commas, semicolons or tabs between them",
                                fmt::join(required, ", ")));
    }
    delimiter_ = header.delimiter;
    position_ = all.size() - text.size() + header.offset;
    next_line_ += line_ends_in(text.substr(0, header.offset));
    is_plain_ = delimiter_ == '\t' && position_ == 0 &&
                all.substr(0, all.find('\n')).find_first_of("\"\r") == std::string::npos;
    static_cast<void>(read_row());
    for (const std::string_view cell : cells_) {
        std::string name = column_name(cell);
        if (!name.empty() && column(name)) {
            fail(Fault::wrong_format, "{}: there are two columns named '{}'", place(), name);
        }
        names_.push_back(std::move(name));
        header_cells_.emplace_back(cell);
    }
    for (const std::string_view name : required) {
        if (!column(name)) {
            fail(Fault::wrong_format, "{}: quotes hide the column '{}'", place(), name);
        }
    }
    // Columns without names at the end hold nothing, or else the rows have slipped.
    while (!names_.empty() && names_.back().empty()) {
        names_.pop_back();
    }
}

std::optional<char> TableReader::recognise(ByteView head, const std::vector<std::string_view>& required) {
    // Every input is asked this, and most are no text.
    const std::string_view text = as_text(head).substr(0, as_text(head).find('\0'));
    if (lower_case(text).find(required.front()) == std::string::npos) {
        return std::nullopt;
    }
    const Header header = find_header(without_byte_order_mark(text), required);
    return header.lacking.empty() ? std::optional(header.delimiter) : std::nullopt;
}

std::optional<std::size_t> TableReader::column(std::string_view name) const {
    const auto found = std::ranges::find(names_, name);
    return found == names_.end() ? std::nullopt : std::optional<std::size_t>(found - names_.begin());
}

std::string TableReader::place() const { return fmt::format("{}: line {}", file_->name(), line_); }

// No row follows.
void TableReader::throw_cut(std::string_view cause) {
    position_ = text_.size();
    at_end_of_file_ = true;
    has_line_end_ = false;
    fail(Fault::truncated, "{}: {}", place(), cause);
}

void TableReader::refill() {
    const std::size_t kept = text_.size() - position_;
    if (kept > max_row_size && text_[text_.size() - 1] == 0) {
        throw_cut("ends in zeros");
    }
    if (kept > max_row_size) {
        fail(Fault::limit, "{}: the row is longer than {} bytes; a quote may be left open", place(), max_row_size);
    }
    std::copy_n(text_.data() + position_, position_ == 0 ? 0 : kept, text_.data());
    position_ = 0;
    const std::size_t wanted = std::max(block_size, kept);
    text_.resize(kept + wanted);
    const std::size_t count =
        file_->read_some(file_offset_, {reinterpret_cast<std::uint8_t*>(text_.data() + kept), wanted});
    text_.resize(kept + count);
    file_offset_ += count;
    at_end_of_file_ = count < wanted;
}

// Just past the closing quote, or `end` if more text must be read to find it.
const char* TableReader::end_of_quoted(const char* quote, const char* end) {
    for (const char* at = quote + 1;; at += 2) {
        at = std::find(at, end, '"');
        if (at == end && at_end_of_file_) {
            throw_cut("a quote is never closed");
        }
        if (end - at < 2 || at[1] != '"') {
            return at == end ? end : at + 1;
        }
    }
}

// Finds the cells as they are written, and changes nothing until it has the whole row.
TableReader::Scan TableReader::scan_row(bool plain) {
    const char* at = text_.data() + position_;
    const char* const end = text_.data() + text_.size();
    if (at == end) {
        return at_end_of_file_ ? Scan::end : Scan::needs_more;
    }
    cells_.clear();
    std::uint64_t lines = 1;
    const auto ends_cell = [delimiter = delimiter_](char c) { return c == delimiter || c == '\n' || c == '\r'; };
    const auto is_space = [](char c) { return c == ' '; };
    while (true) {
        const char* const begin = plain ? at : std::find_if_not(at, end, is_space);
        if (!plain && begin != end && *begin == '"') {
            cells_.emplace_back(begin, end_of_quoted(begin, end));
            lines += line_ends_in(cells_.back());
            at = std::find_if_not(begin + cells_.back().size(), end, is_space);
            // Zeros up to the end are a cut, which is found below.
            at = std::all_of(at, end, [](char c) { return c == 0; }) ? end : at;
            if (at != end && !ends_cell(*at)) {
                fail(Fault::wrong_format, "{}: text follows the closing quote of cell {}", place(), cells_.size());
            }
        } else {
            at = std::find_if(begin, end, ends_cell);
            cells_.emplace_back(begin, at);
        }
        if (at == end || *at != delimiter_) {
            break;
        }
        ++at;
    }
    if (end - at < 2 && !at_end_of_file_) {
        return Scan::needs_more;
    }
    if (at == end && end[-1] == 0) {
        throw_cut("ends in zeros");
    }
    // Ours have every cell, so this one comes from a script that quotes tabs and line ends.
    const auto is_opened = [](std::string_view cell) {
        return cell.starts_with('"') && (cell.size() == 1 || !cell.ends_with('"'));
    };
    if (plain && cells_.size() != header_cells_.size() && std::ranges::any_of(cells_, is_opened)) {
        return scan_row(false);
    }
    is_plain_row_ = plain;
    has_line_end_ = at != end;
    const std::string_view rest(at, end);
    position_ = text_.size() - rest.size() + (rest.starts_with("\r\n") ? 2 : rest.substr(0, 1).size());
    next_line_ += lines;
    return Scan::row;
}

void TableReader::decode_cells() {
    for (std::string_view& cell : cells_) {
        if (cell.empty()) {
            continue;
        }
        if (!is_plain_row_ || has_doubled_quotes(cell)) {
            cell = cell.front() == '"' ? unquoted(cell) : cell.substr(0, cell.find_last_not_of(' ') + 1);
        }
        if (delimiter_ != '\t') {
            cell = unguarded(cell);
        } else if (std::ranges::find(cell, '\\') != cell.end()) {
            cell = unescaped(cell);
        }
    }
}

bool TableReader::read_row() {
    line_ = next_line_;
    row_offset_ = file_offset_ - (text_.size() - position_);
    Scan scan = scan_row(is_plain_);
    for (; scan == Scan::needs_more; scan = scan_row(is_plain_)) {
        refill();
    }
    if (scan == Scan::end) {
        cells_.clear();
    }
    decode_cells();
    return scan == Scan::row;
}

bool TableReader::is_header() const {
    return without_byte_order_mark(cells_.front()) == header_cells_.front() &&
           std::equal(cells_.begin() + 1, cells_.end(), header_cells_.begin() + 1, header_cells_.end());
}

bool TableReader::next() {
    const auto has_text = [](std::string_view cell) { return cell.find_first_not_of(" \t") != std::string_view::npos; };
    while (read_row()) {
        const auto filled =
            static_cast<std::size_t>(cells_.rend() - std::find_if(cells_.rbegin(), cells_.rend(), has_text));
        if (filled > names_.size()) {
            throw Error(Fault::wrong_format,
                        fmt::format("{}: has {} cells, and the header has {}", place(), filled, names_.size()),
                        "a cell that holds the separator needs quotes");
        }
        const bool is_fence = filled == 1 && cells_.front() == "```";
        if (filled > 0 && !is_fence && !is_header()) {
            const bool is_full = cells_.size() >= names_.size();
            if (!is_full && !has_line_end_ && rows_are_full_.value_or(is_plain_)) {
                fail(Fault::truncated, "{}: is cut off after {} of {} cells", place(), cells_.size(), names_.size());
            }
            rows_are_full_ = is_full && rows_are_full_.value_or(true);
            return true;
        }
    }
    return false;
}

}  // namespace muster
