#pragma once

// The event table, as TSV, CSV or JSON Lines.

#include <muster/base/table/text_table.hpp>
#include <muster/formats/trace/survey.hpp>

namespace muster::formats::table {

[[nodiscard]] bool recognise_tsv(ByteView head);
[[nodiscard]] bool recognise_csv(ByteView head);
[[nodiscard]] bool recognise_json_lines(ByteView head);

void open_delimited(const TraceSurvey& survey);
void open_json_lines(const TraceSurvey& survey);

/// With every column, so that messages and collectives read back as they were.
[[nodiscard]] std::unique_ptr<trace::Sink> create(TableStyle style, const trace::Definitions& definitions,
                                                  OutputFile& output);

}  // namespace muster::formats::table
