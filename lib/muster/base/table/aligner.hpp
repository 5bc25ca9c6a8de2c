#pragma once

#include <muster/base/table/column.hpp>

#include <span>
#include <string_view>
#include <vector>

namespace muster {

/// Lays out rows in columns, as wide as the rows so far have needed.
class Aligner {
public:
    /// With a `screen` width other than 0, it leaves out empty columns, and takes what slack it needs to fit.
    Aligner(std::vector<Column> columns, bool has_header, int screen);

    /// `rows` is TSV. The header comes first, and again whenever the columns that are shown change.
    [[nodiscard]] std::string lines(std::string_view rows);
    /// Names the spare columns that were left out, if any.
    [[nodiscard]] std::string footer() const;

private:
    struct Place {
        Column column;
        bool has_cells = false;
        int whole = 0;
        int rounded = 0;
        bool is_dropped = false;
        /// 0 if it is not shown.
        int width = 0;
    };

    void measure(std::span<const std::string_view> cells);
    void fit();
    [[nodiscard]] bool squeeze(int least_text);
    [[nodiscard]] bool drop_spare();
    [[nodiscard]] int excess() const;
    void append_line(std::string& text, std::span<const std::string_view> cells) const;

    std::vector<Place> places_;
    bool has_header_;
    int screen_;
    std::vector<std::string_view> headed_;
};

}  // namespace muster
