#include <muster/formats/trace_formats.hpp>

#include <muster/base/bytes.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/io/input_order.hpp>
#include <muster/formats/trace/capacity.hpp>
#include <muster/formats/trace/chrome/read/source.hpp>
#include <muster/formats/trace/chrome/write/sink.hpp>
#include <muster/formats/trace/disputes.hpp>
#include <muster/formats/trace/mpe/alog/lines.hpp>
#include <muster/formats/trace/mpe/alog/sink.hpp>
#include <muster/formats/trace/mpe/alog/source.hpp>
#include <muster/formats/trace/mpe/clog/source.hpp>
#include <muster/formats/trace/mpe/clog2/constants.hpp>
#include <muster/formats/trace/mpe/clog2/sink.hpp>
#include <muster/formats/trace/mpe/clog2/source.hpp>
#include <muster/formats/trace/mpe/rlog/sink.hpp>
#include <muster/formats/trace/mpe/rlog/source.hpp>
#include <muster/formats/trace/otf2/otf2.hpp>
#include <muster/formats/trace/perfetto/sink.hpp>
#include <muster/formats/trace/survey.hpp>
#include <muster/formats/trace/table/table.hpp>
#include <muster/trace/merge/assigned_rank.hpp>
#include <muster/trace/native/sink.hpp>
#include <muster/trace/native/source.hpp>

#include <algorithm>
#include <map>

namespace muster::formats {
namespace {

struct TraceFormat : Format {
    using Open = void (*)(const TraceSurvey&);
    using Create = std::unique_ptr<trace::Sink> (*)(const Context&, const trace::Definitions&, OutputFile&);

    TraceFormat(std::string_view key, std::string_view description, std::string_view endings, bool (*test)(ByteView),
                Open reader, Create writer, TraceCapacity holds = {}, const Module* code = nullptr,
                FolderTest is_own = nullptr)
        : Format{key, description, Half::trace, endings, test, reader != nullptr, writer != nullptr, code, is_own},
          open(reader),
          create(writer),
          capacity(holds) {}

    Open open;
    Create create;
    TraceCapacity capacity;
};

void open_native(const TraceSurvey& survey) {
    survey.for_each_file([&](const InputPointer& file) -> Commit {
        auto part = std::make_shared<trace::Part>(trace::native::open(survey.context, file, survey.as_it_comes));
        return [&survey, part] { survey.add(std::move(*part)); };
    });
}

template <TableStyle style>
std::unique_ptr<trace::Sink> create_table(const Context& /*context*/, const trace::Definitions& definitions,
                                          OutputFile& output) {
    return table::create(style, definitions, output);
}

// By the names under which the inputs are known.
std::map<std::string, trace::Rank> ranks_by_name(std::span<const Input> inputs, const TraceOpenOptions& options) {
    std::map<std::pair<std::uint64_t, std::uint64_t>, std::string> names;
    for (const Input& input : options.assigned_ranks.empty() ? inputs.first(0) : inputs) {
        names[{input.file->identity().device, input.file->identity().inode}] = input.file->name();
    }
    std::map<std::string, trace::Rank> ranks;
    for (const auto& [path, rank] : options.assigned_ranks) {
        const FileIdentity identity = status_of(path == "-" ? "/dev/stdin" : path).identity;
        const auto found = names.find({identity.device, identity.inode});
        if (found == names.end() || !ranks.emplace(found->second, rank).second) {
            fail(Fault::usage, "--as-rank: '{}' is not an input, or is given twice", path);
        }
    }
    return ranks;
}

// A file without a rank takes its position for one, which a README in its folder must not change.
std::unordered_map<const InputFile*, std::size_t> positions_among_used(std::span<const Input> inputs,
                                                                       std::span<const FormatGroup> groups,
                                                                       const TraceOpenOptions& options) {
    std::unordered_map<const InputFile*, std::size_t> positions;
    for (const FormatGroup& group : groups) {
        for (const InputPointer& file : group.files) {
            positions[file.get()] = 0;
        }
    }
    Bytes own;
    for (const Input& input : inputs) {
        if (!positions.contains(input.file.get()) && (input.file->is_pipe() || input.file->size() > 0)) {
            put_varint(own, input.position);
        }
    }
    std::vector<std::size_t> unused;
    for (const Bytes& bytes : options.share ? options.share(own) : std::vector{own}) {
        for (ByteReader reader(bytes); !reader.at_end();) {
            unused.push_back(reader.varint());
        }
    }
    std::ranges::sort(unused);
    for (const Input& input : inputs) {
        positions[input.file.get()] =
            input.position - (std::ranges::lower_bound(unused, input.position) - unused.begin());
    }
    return positions;
}

}  // namespace

std::span<const Format* const> trace_formats() {
    using enum DefinitionPart;
    constexpr TraceCapacity of_tables{.has_json_attributes = true};
    static const std::array rows{
        TraceFormat("mtr", "muster trace", ".mtr", trace::native::recognise, open_native, trace::native::create_sink,
                    {.parts = DefinitionParts::all(), .is_exact = true}),
        TraceFormat("clog2", "MPE2 log, merged or per-rank", ".clog2", clog2::recognise, clog2::open,
                    clog2::create_sink,
                    {.parts = {unused_names, colours, layouts, unused_communicators, members, empty_locations, hosts,
                               corrections, job_size},
                     .own_attribute = clog2::constants_key}),
        TraceFormat("clog", "MPE log of MPICH 1", ".clog", clog::recognise, clog::open, nullptr),
        TraceFormat("alog", "Upshot log", ".alog", alog::recognise, alog::open, alog::create_sink,
                    {.parts = {unused_names, colours, job_size}, .own_attribute = alog::definitions_key}),
        TraceFormat("rlog", "MPICH2 log, merged", ".rlog", rlog::recognise, rlog::open, rlog::create_sink,
                    {.parts = {unused_names, colours, empty_locations}}),
        TraceFormat("irlog", "MPICH2 log, per-rank", ".irlog", rlog::recognise_per_rank, rlog::open_per_rank, nullptr),
        TraceFormat("otf2", "OTF2 archive", ".otf2", otf2::recognise, otf2::open, otf2::create_sink,
                    {.parts = DefinitionParts::all()}, &otf2::otf2_module, otf2::is_archive_folder),
        TraceFormat("chrome", "Chrome trace-event JSON", ".json .json.gz", chrome::recognise, chrome::open,
                    chrome::create_sink, {.parts = DefinitionParts::all(), .has_json_attributes = true}),
        TraceFormat("perfetto", "Perfetto protobuf", ".pftrace .perfetto-trace", nullptr, nullptr,
                    perfetto::create_sink, {.parts = {categories, empty_locations, location_names, hosts}}),
        TraceFormat("tsv", "event table, tab-separated", ".tsv", table::recognise_tsv, table::open_delimited,
                    create_table<TableStyle::tsv>, of_tables),
        TraceFormat("csv", "event table, comma-separated", ".csv", table::recognise_csv, table::open_delimited,
                    create_table<TableStyle::csv>, of_tables),
        TraceFormat("jsonl", "event table, JSON Lines", ".jsonl .ndjson", table::recognise_json_lines,
                    table::open_json_lines, create_table<TableStyle::jsonl>, of_tables),
    };
    static const auto pointers = [] {
        std::array<const Format*, rows.size()> list{};
        std::ranges::transform(rows, list.begin(), [](const Format& row) { return &row; });
        return list;
    }();
    return pointers;
}

void survey_traces(const Context& context, std::span<const Input> inputs, const TraceOpenOptions& options,
                   const trace::AddPart& add) {
    const std::vector<FormatGroup> groups = group_by_format(context, Half::trace, inputs, options.from);
    if (!options.share) {
        require_any(groups, Half::trace);
    }
    const auto spill = std::make_shared<trace::Spill>(context);
    const std::map<std::string, trace::Rank> assigned = ranks_by_name(inputs, options);
    Disputes disputes;
    const auto add_assigned = [&](trace::Part part) {
        if (const auto rank = assigned.find(part.name); rank != assigned.end()) {
            trace::assign_rank(part, rank->second);
        }
        disputes.add(part.definitions);
        add(std::move(part));
    };
    auto position_of = positions_among_used(inputs, groups, options);
    for (const Format* format : trace_formats()) {
        const auto group = std::ranges::find(groups, format, &FormatGroup::format);
        const auto files = group == groups.end() ? std::span<const InputPointer>() : group->files;
        std::vector<std::size_t> positions;
        std::ranges::transform(files, std::back_inserter(positions),
                               [&](const InputPointer& file) { return position_of[file.get()]; });
        if (!files.empty() || (options.share && format->reads)) {
            static_cast<const TraceFormat*>(format)->open(
                {.context = context,
                 .files = files,
                 .as_it_comes = options.one_pass && inputs.size() == 1 && assigned.empty(),
                 .spill = spill,
                 .add = add_assigned,
                 .share = options.share,
                 .positions = positions,
                 .assigned_ranks = &assigned,
                 .is_counted = options.expected_ranks.has_value(),
                 .note_order = [&] { note_order(context, inputs); }});
        }
    }
    for (const Bytes& knowledge : options.share ? options.share(disputes.knowledge()) : std::vector<Bytes>()) {
        disputes.add(knowledge);
    }
    if (!disputes.parts().empty()) {
        context.omit(
            fmt::format("the inputs give different {} for the same thing; one is kept", disputes.parts().text()));
    }
}

trace::Trace open_trace(const Context& context, std::span<const Input> inputs, const TraceOpenOptions& options) {
    trace::Trace trace(context, [&](const trace::AddPart& add) { survey_traces(context, inputs, options, add); });
    if (options.notes_gaps || options.expected_ranks) {
        trace.check_ranks(options.expected_ranks, options.needs_all_ranks);
    }
    return trace;
}

std::unique_ptr<trace::Sink> create_trace_sink(const Context& context, const Format& format,
                                               const trace::Definitions& definitions, OutputFile& output) {
    return naming_what_is_left_out(static_cast<const TraceFormat&>(format).create(context, definitions, output),
                                   context, format, definitions, output.name());
}

const TraceCapacity& capacity_of(const Format& format) { return static_cast<const TraceFormat&>(format).capacity; }

void write_trace(const trace::Trace& trace, const Format& format, OutputFile& output) {
    const Context& context = trace.context();
    trace::pump(context, *trace.read(), *create_trace_sink(context, format, trace.definitions(), output),
                trace.event_count());
}

}  // namespace muster::formats
