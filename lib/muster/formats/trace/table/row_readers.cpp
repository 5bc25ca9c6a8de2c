#include <muster/formats/trace/table/row_readers.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/table/table_reader.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/trace/json/values.hpp>

namespace muster::formats::table {
namespace {

// Parses one object at a time.
class ObjectParser {
public:
    template <class Use>
    void parse(std::string_view text, std::string_view what, const Use& use) {
        padded_.assign(text).append(simdjson::SIMDJSON_PADDING, ' ');
        try {
            simdjson::ondemand::document document = parser_.iterate(padded_.data(), text.size(), padded_.size());
            use(document.get_object().value());
            if (document.current_location().error() == simdjson::SUCCESS) {
                malformed("{}: text follows the JSON object", what);
            }
        } catch (const simdjson::simdjson_error& error) {
            malformed("{}: is no valid JSON object: {}", what, error.what());
        }
    }

private:
    simdjson::ondemand::parser parser_;
    std::string padded_;
};

// Of Markdown, perhaps with the name of a language.
bool is_fence(std::string_view line) { return line.starts_with("```") && line.find(' ') == std::string_view::npos; }

std::string_view take_line(std::string_view& text) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : text.substr(0, 1).size());
    return line;
}

class Delimited : public RowReader {
public:
    explicit Delimited(const InputPointer& file) : Delimited(file, file->head(head_size)) {}

    bool next() override {
        ++rows_;
        return table_.next();
    }

    void read(Row& row) override {
        for (std::size_t column = 0; column < fields_.size(); ++column) {
            const std::string_view cell = table_.cell(column);
            if (fields_[column] == attrs && !trim(cell).empty()) {
                parser_.parse(cell, "attrs",
                              [&](simdjson::ondemand::object object) { json::add_members(row.attributes, object); });
            } else if (fields_[column]) {
                row.cells[*fields_[column]] = cell;
            } else if (!cell.empty() && !table_.names()[column].empty()) {
                keep_as_attribute(row, table_.names()[column], cell);
            } else if (!cell.empty() && !is_row_number(cell)) {
                account.omit("a column without a name is left out");
            }
        }
    }

    [[nodiscard]] std::string place() const override { return table_.place(); }
    [[nodiscard]] std::optional<std::uint64_t> unended_row() const override { return table_.unended_row(); }
    [[nodiscard]] char delimiter() const override { return table_.delimiter(); }
    [[nodiscard]] bool needs_line_end() const override { return true; }

private:
    /// As far as `TableReader` looks for a header.
    static constexpr std::size_t head_size = std::size_t{1} << 18U;

    // A pipe gives its head only before the table is read.
    Delimited(InputPointer file, const Bytes& head) : table_(std::move(file), {"time", "rank", "kind", "name"}) {
        std::string_view text = without_byte_order_mark(as_text(head));
        for (std::uint64_t number = 1; number < table_.line(); ++number) {
            if (const std::string_view line = trim(take_line(text)); !line.empty() && !is_fence(line)) {
                title.append(title.empty() ? "" : "\n").append(line);
            }
        }
        const std::string_view header = take_line(text);
        for (const std::string& column : table_.names()) {
            fields_.push_back(field_named(column));
            if (!fields_.back() && header.find(column) == std::string_view::npos) {
                account.omit(fmt::format("the column '{}' is spelt otherwise in the header", column));
            }
        }
    }

    // Data frames write such an index, from 0 or from 1.
    [[nodiscard]] bool is_row_number(std::string_view cell) {
        const std::optional<std::int64_t> number = to_integer(cell);
        counts_from_one_ = rows_ == 1 ? number == 1 : counts_from_one_;
        return number == (counts_from_one_ ? rows_ : rows_ - 1);
    }

    TableReader table_;
    std::int64_t rows_ = 0;
    bool counts_from_one_ = false;
    std::vector<std::optional<Field>> fields_;
    ObjectParser parser_;
};

class JsonLines : public RowReader {
public:
    explicit JsonLines(InputPointer file) : file_(std::move(file)) {}

    bool next() override {
        do {
            ++line_number_;
            if (!read_line()) {
                return false;
            }
            line_ = trim(without_byte_order_mark(line_));
            if (holds_no_row(line_) && !line_.empty() && !is_fence(line_)) {
                account.omit("comment lines are left out");
            }
        } while (holds_no_row(line_));
        return true;
    }

    void read(Row& row) override {
        parser_.parse(line_, "the row", [&](simdjson::ondemand::object object) {
            for (auto member : object) {
                const std::string_view key = member.unescaped_key();
                read_member(row, key, member.value());
            }
        });
    }

    [[nodiscard]] std::string place() const override { return fmt::format("{}: line {}", file_->name(), line_number_); }
    [[nodiscard]] std::optional<std::uint64_t> unended_row() const override { return unended_row_; }
    [[nodiscard]] char delimiter() const override { return ','; }
    [[nodiscard]] bool needs_line_end() const override { return false; }

private:
    void read_member(Row& row, std::string_view key, simdjson::ondemand::value content) {
        using simdjson::ondemand::json_type;
        const std::optional<Field> field = field_named(lower_case(key));
        const json_type type = json::type_of(content);
        if (!field) {
            json::add_value(row.attributes, key, content);
        } else if (type == json_type::null) {
            return;
        } else if (field == attrs) {
            json::add_members(row.attributes, content.get_object());
        } else if (type == json_type::object || type == json_type::array) {
            malformed("{}: is neither a number nor a string", key);
        } else {
            if (!row.cells[*field].empty()) {
                account.omit(fmt::format("a row has the key '{}' twice, and the last counts", field_names[*field]));
            }
            row.cells[*field] =
                type == json_type::string ? std::string_view(content.get_string()) : json::token_of(content);
        }
    }

    bool read_line() {
        constexpr std::size_t block_size = std::size_t{1} << 18U;
        constexpr std::size_t longest_line = std::size_t{1} << 26U;
        if (unended_row_) {
            return false;
        }
        std::size_t end = text_.find_first_of("\r\n", position_);
        while (end == std::string::npos || end + 1 == text_.size()) {
            text_.erase(0, std::exchange(position_, 0));
            // So many zeros are the tail that a crash has left.
            if (text_.size() > longest_line && text_.ends_with('\0')) {
                break;
            }
            if (text_.size() > longest_line) {
                fail(Fault::limit, "{}: the row is longer than {} bytes", place(), longest_line);
            }
            Bytes more(std::max(block_size, text_.size()));
            more.resize(file_->read_some(offset_, more));
            offset_ += more.size();
            end = text_.append(as_text(more)).find_first_of("\r\n");
            if (more.empty()) {
                break;
            }
        }
        const std::string_view rest = std::string_view(text_).substr(position_);
        line_ = rest.substr(0, end - std::min(end, position_));
        if (end == std::string::npos) {
            unended_row_ = offset_ - rest.size();
        }
        position_ =
            std::min(text_.size(), position_ + line_.size() + (rest.substr(line_.size()).starts_with("\r\n") ? 2 : 1));
        return !rest.empty();
    }

    InputPointer file_;
    std::uint64_t offset_ = 0;
    std::string text_;
    std::size_t position_ = 0;
    std::string_view line_;
    std::uint64_t line_number_ = 0;
    std::optional<std::uint64_t> unended_row_;
    ObjectParser parser_;
};

}  // namespace

bool holds_no_row(std::string_view line) {
    return line.empty() || line.starts_with('#') || line.starts_with("//") || line.starts_with("```");
}

std::unique_ptr<RowReader> read_delimited(const InputPointer& file) { return std::make_unique<Delimited>(file); }
std::unique_ptr<RowReader> read_json_lines(InputPointer file) { return std::make_unique<JsonLines>(std::move(file)); }

}  // namespace muster::formats::table
