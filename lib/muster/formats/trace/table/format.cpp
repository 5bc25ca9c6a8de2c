#include <muster/formats/trace/table/format.hpp>

#include <muster/formats/trace/table/table.hpp>

namespace muster::formats::table {

namespace {

constexpr TraceCapacity capacity{.has_json_attributes = true, .has_optional_numbers = true};

template <TableStyle style>
std::unique_ptr<trace::Sink> create_in(const Context& /*context*/, const trace::Definitions& definitions,
                                       OutputFile& output) {
    return create(style, definitions, output);
}

}  // namespace

const TraceFormat tsv_format{
    {.name = "tsv", .title = "event table, tab-separated", .extensions = ".tsv", .recognise = recognise_tsv},
    {.open = open_delimited, .create = create_in<TableStyle::tsv>, .capacity = capacity}};

const TraceFormat csv_format{
    {.name = "csv", .title = "event table, comma-separated", .extensions = ".csv", .recognise = recognise_csv},
    {.open = open_delimited, .create = create_in<TableStyle::csv>, .capacity = capacity}};

const TraceFormat jsonl_format{{.name = "jsonl",
                                .title = "event table, JSON Lines",
                                .extensions = ".jsonl .ndjson",
                                .recognise = recognise_json_lines},
                               {.open = open_json_lines, .create = create_in<TableStyle::jsonl>, .capacity = capacity}};

}  // namespace muster::formats::table
