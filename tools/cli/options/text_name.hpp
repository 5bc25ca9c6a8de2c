#pragma once

#include <muster/base/table/text_table.hpp>

namespace muster::cli {

/// What the name of a text output asks for.
struct TextName {
    /// `to` is what --to says, if anything. Without that, throws if the extension is one of a format that is no table.
    TextName(const std::string& path, const std::string& to);

    /// Sets up `file` to write that.
    void apply_to(OutputFile& file, bool has_rows) const;

    /// Unset if the name says nothing.
    std::optional<TableStyle> style;
    /// One document, and not a line for each row.
    bool is_json = false;
    bool is_gzipped = false;
};

}  // namespace muster::cli
