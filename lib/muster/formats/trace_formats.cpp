#include <muster/formats/trace_formats.hpp>

#include <muster/formats/alog/sink.hpp>
#include <muster/formats/alog/source.hpp>
#include <muster/formats/clog/source.hpp>
#include <muster/formats/clog2/sink.hpp>
#include <muster/formats/clog2/source.hpp>
#include <muster/formats/rlog/sink.hpp>
#include <muster/formats/rlog/source.hpp>
#include <muster/formats/trace_survey.hpp>
#include <muster/trace/native/sink.hpp>
#include <muster/trace/native/source.hpp>
#include <muster/trace/text/event_printer.hpp>

#include <algorithm>

namespace muster::formats {
namespace {

struct TraceFormat : Format {
    using Open = void (*)(const TraceSurvey&);
    using Create = std::unique_ptr<trace::Sink> (*)(const Context&, const trace::Definitions&, OutputFile&);

    TraceFormat(std::string_view key, std::string_view description, std::string_view endings, bool (*test)(ByteView),
                Open reader, Create writer)
        : Format{key, description, Half::trace, endings, test, reader != nullptr, writer != nullptr},
          open(reader),
          create(writer) {}

    Open open;
    Create create;
};

void open_native(const TraceSurvey& survey) {
    survey.for_each_file([&](const InputPointer& file) -> Commit {
        auto part = std::make_shared<trace::Part>(trace::native::open(survey.context, file, survey.as_it_comes));
        return [&survey, part] { survey.add(std::move(*part)); };
    });
}

template <TableStyle style>
std::unique_ptr<trace::Sink> create_table(const Context&, const trace::Definitions& definitions, OutputFile& output) {
    return trace::create_event_printer(definitions, output, {.table = {.style = style}});
}

}  // namespace

std::span<const Format* const> trace_formats() {
    static const std::array rows{
        TraceFormat("mtr", "muster trace", ".mtr", trace::native::recognise, open_native, trace::native::create_sink),
        TraceFormat("clog2", "MPE2 log, merged or per-rank", ".clog2", clog2::recognise, clog2::open,
                    clog2::create_sink),
        TraceFormat("clog", "MPE log of MPICH 1", ".clog", clog::recognise, clog::open, nullptr),
        TraceFormat("alog", "Upshot log", ".alog", alog::recognise, alog::open, alog::create_sink),
        TraceFormat("rlog", "MPICH2 log, merged", ".rlog", rlog::recognise, rlog::open, rlog::create_sink),
        TraceFormat("irlog", "MPICH2 log, per-rank", ".irlog", rlog::recognise_per_rank, rlog::open_per_rank, nullptr),
        TraceFormat("tsv", "event table, tab-separated", ".tsv", nullptr, nullptr, create_table<TableStyle::tsv>),
        TraceFormat("csv", "event table, comma-separated", ".csv", nullptr, nullptr, create_table<TableStyle::csv>),
        TraceFormat("jsonl", "event table, JSON Lines", ".jsonl", nullptr, nullptr, create_table<TableStyle::jsonl>),
    };
    static const auto pointers = [] {
        std::array<const Format*, rows.size()> list{};
        std::ranges::transform(rows, list.begin(), [](const Format& row) { return &row; });
        return list;
    }();
    return pointers;
}

trace::Trace open_trace(const Context& context, std::span<const Input> inputs, const TraceOpenOptions& options) {
    const std::vector<FormatGroup> groups = group_by_format(context, Half::trace, inputs, options.from);
    const auto spill = std::make_shared<trace::Spill>(context);
    trace::Trace trace(context, [&](const trace::AddPart& add) {
        for (const FormatGroup& group : groups) {
            static_cast<const TraceFormat*>(group.format)
                ->open({.context = context,
                        .files = group.files,
                        .as_it_comes = options.one_pass && inputs.size() == 1,
                        .spill = spill,
                        .add = add});
        }
    });
    trace.check_ranks(options.expected_ranks);
    return trace;
}

std::unique_ptr<trace::Sink> create_trace_sink(const Context& context, const Format& format,
                                               const trace::Definitions& definitions, OutputFile& output) {
    return static_cast<const TraceFormat&>(format).create(context, definitions, output);
}

void write_trace(const trace::Trace& trace, const Format& format, OutputFile& output) {
    const Context& context = trace.context();
    trace::pump(context, *trace.read(), *create_trace_sink(context, format, trace.definitions(), output),
                trace.event_count());
}

}  // namespace muster::formats
