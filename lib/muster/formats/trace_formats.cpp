#include <muster/formats/trace_files.hpp>

#include <muster/base/bytes.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/io/input_order.hpp>
#include <muster/formats/trace/capacity.hpp>
#include <muster/formats/trace/disputes.hpp>
#include <muster/formats/trace/survey.hpp>
#include <muster/trace/merge/assigned_rank.hpp>

#include <algorithm>
#include <map>

namespace muster::formats {
namespace {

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
std::unordered_map<const InputFile*, std::size_t> positions_among_used(
    std::span<const Input> inputs, std::span<const FormatGroup> groups,
    const std::function<std::vector<Bytes>(Bytes)>& share) {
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
    for (const Bytes& bytes : share ? share(own) : std::vector{own}) {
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

void survey_traces(const Context& context, std::span<const Input> inputs, const TraceOpenOptions& options,
                   const trace::AddPart& add, const std::function<std::vector<Bytes>(Bytes)>& share) {
    const std::vector<FormatGroup> groups = group_by_format(context, Half::trace, inputs, options.from);
    if (!share) {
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
    auto position_of = positions_among_used(inputs, groups, share);
    for (const Format* format : formats_of(Half::trace)) {
        const auto group = std::ranges::find(groups, format, &FormatGroup::format);
        const auto files = group == groups.end() ? std::span<const InputPointer>() : group->files;
        std::vector<std::size_t> positions;
        std::ranges::transform(files, std::back_inserter(positions),
                               [&](const InputPointer& file) { return position_of[file.get()]; });
        if (!files.empty() || (share && format->reads)) {
            as_trace_format(*format).open({.context = context,
                                           .files = files,
                                           .as_it_comes = options.one_pass && inputs.size() == 1 && assigned.empty(),
                                           .spill = spill,
                                           .add = add_assigned,
                                           .share = share,
                                           .positions = positions,
                                           .assigned_ranks = &assigned,
                                           .is_counted = options.expected_ranks.has_value(),
                                           .note_order = [&] { note_order(context, inputs); }});
        }
    }
    for (const Bytes& knowledge : share ? share(disputes.knowledge()) : std::vector<Bytes>()) {
        disputes.add(knowledge);
    }
    if (!disputes.parts().empty()) {
        context.omit(
            fmt::format("the inputs give different {} for the same thing; one is kept", disputes.parts().text()));
    }
}

trace::Trace open_trace(const Context& context, std::span<const Input> inputs, const TraceOpenOptions& options) {
    trace::Trace trace = trace::merge_parts(
        context, [&](const Context& own, const trace::AddPart& add) { survey_traces(own, inputs, options, add); });
    if (options.notes_gaps || options.expected_ranks) {
        trace.parts().check_ranks(options.expected_ranks, options.needs_all_ranks);
    }
    return trace;
}

std::unique_ptr<trace::Sink> create_trace_sink(const Context& context, const Format& format,
                                               const trace::Definitions& definitions, OutputFile& output) {
    return naming_what_is_left_out(as_trace_format(format).create(context, definitions, output), context, format,
                                   definitions, output.name());
}

void write_trace(const trace::Trace& trace, const Format& format, OutputFile& output) {
    const Context& context = trace.context();
    trace::pump(context, *trace.read(), *create_trace_sink(context, format, trace.definitions(), output),
                trace.event_count());
}

}  // namespace muster::formats
