#include <muster/formats/trace/table/table.hpp>

#include <muster/base/losses.hpp>
#include <muster/base/table/table_numbers.hpp>
#include <muster/base/table/table_reader.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/trace/table/row_readers.hpp>
#include <muster/trace/merge/sorter.hpp>
#include <muster/trace/text/event_printer.hpp>

#include <fmt/format.h>

namespace muster::formats::table {
namespace {

// Two names are enough, so that a table which lacks a column is told so.
std::optional<char> delimiter_of(ByteView head) {
    const auto delimiter = TableReader::recognise(head, {"time", "rank"});
    return delimiter ? delimiter : TableReader::recognise(head, {"kind", "name"});
}

trace::Part read_part(const TraceSurvey& survey, const InputFile& file, RowReader& reader, std::string format) {
    EventBuilder builder(reader.delimiter());
    auto sorter = std::make_unique<trace::Sorter>(survey.context, survey.spill);
    Row row;
    std::uint64_t rows = 0;
    std::uint64_t left_out = 0;
    Losses losses;
    sorter->read([&](trace::Slice& slice, std::size_t bytes) {
        survey.context.progress(rows, 0);
        for (; slice.size_in_bytes() < bytes; ++rows) {
            try {
                if (!reader.next()) {
                    return false;
                }
                with_place(reader, [&] {
                    row.cells = {};
                    row.attributes.clear();
                    reader.read(row);
                    builder.add(row, slice);
                });
                if (reader.needs_line_end() && reader.unended_row()) {
                    survey.context.omit(reader.place() + ": has no line end, so its last cell may be cut short");
                }
            } catch (const Error& error) {
                if (const auto offset = reader.unended_row(); offset && error.is_loss()) {
                    losses.add(survey.context,
                               {Fault::truncated,
                                fmt::format("{}; the file ends within this row, which starts at byte {}", error.what(),
                                            *offset),
                                "--salvage keeps the rows before it"});
                } else if (left_out++ == 0 || !error.is_loss()) {
                    losses.add(survey.context, error, "the row is left out");
                }
            }
        }
        return true;
    });
    if (left_out > 1) {
        losses.add(survey.context, {Fault::damaged, fmt::format("{}: bad rows left out: {}", file.name(), left_out)});
    }
    losses.report(survey.context, file.name(), kept_text(sorter->summary().total()));
    if (!reader.title.empty()) {
        builder.definitions.attributes =
            Bytes(trace::Attributes().add("title", std::string_view(reader.title)).bytes());
    }
    builder.account.include(reader.account);
    builder.account.close();
    return {.name = file.name(),
            .format = std::move(format),
            .definitions = std::move(builder.definitions),
            .summary = sorter->summary(),
            .is_merged = true,
            .needs_numbering = builder.needs_numbering,
            .account = std::move(builder.account),
            .source = std::move(sorter)};
}

}  // namespace

bool recognise_tsv(ByteView head) { return delimiter_of(head) == '\t'; }
bool recognise_csv(ByteView head) { return delimiter_of(head).value_or('\t') != '\t' && !recognise_json_lines(head); }

bool recognise_json_lines(ByteView head) {
    std::string_view text = trim(without_byte_order_mark(as_text(head)));
    while (!text.empty() && holds_no_row(text)) {
        text = trim(text.substr(std::min(text.find_first_of("\r\n"), text.size())));
    }
    const std::string line = text.starts_with('{') ? lower_case(text.substr(0, text.find('\n'))) : "";
    const auto has = [&](std::string_view key) { return line.find(key) != std::string::npos; };
    return has("\"time\"") && has("\"kind\"") && !has("\"traceevents\"");
}

// One file at a time, since each sort may use all of the budget.
void open_delimited(const TraceSurvey& survey) {
    for (const InputPointer& file : survey.files) {
        std::unique_ptr<RowReader> reader;
        try {
            reader = read_delimited(file);
        } catch (const Error& error) {
            survey.context.salvage_or_throw(error, "left out");
            continue;
        }
        survey.add(read_part(survey, *file, *reader, reader->delimiter() == '\t' ? "tsv" : "csv"));
    }
}

void open_json_lines(const TraceSurvey& survey) {
    for (const InputPointer& file : survey.files) {
        survey.add(read_part(survey, *file, *read_json_lines(file), "jsonl"));
    }
}

std::unique_ptr<trace::Sink> create(TableStyle style, const trace::Definitions& definitions, OutputFile& output) {
    return trace::create_event_printer(definitions, output,
                                       {.table = {.style = style, .columns = trace::all_event_columns()}});
}

}  // namespace muster::formats::table
