#include <muster/mpi/trace/shared_trace.hpp>

#include <muster/base/fail.hpp>
#include <muster/trace/clocks/skew.hpp>
#include <muster/trace/native/catalogue.hpp>
#include <muster/trace/runs.hpp>

#include <numeric>

namespace muster::mpi {
namespace {

using trace::native::decode_catalogue;
using trace::native::encode_catalogue;

// Each process gets the assignments for its own files, and all of them together must use each once.
void keep_own_assignments(Group& group, std::span<const Input> inputs, formats::TraceOpenOptions& options) {
    const auto all = options.assigned_ranks;
    std::erase_if(options.assigned_ranks, [&](const auto& assignment) {
        const FileIdentity identity = status_of(assignment.first).identity;
        return std::ranges::none_of(inputs, [&](const Input& input) { return input.file->identity() == identity; });
    });
    const std::vector<std::size_t> counts = group.all_gather(options.assigned_ranks.size());
    if (std::reduce(counts.begin(), counts.end()) != all.size()) {
        fail(Fault::usage, "--as-rank: each FILE must be one input");
    }
}

}  // namespace

SharedTrace::SharedTrace(Group& group, std::span<const Input> inputs, formats::TraceOpenOptions options) {
    const std::optional<std::uint64_t> expected_ranks = options.expected_ranks;
    const bool needs_all_ranks = options.needs_all_ranks;
    Bytes report = survey(group, inputs, std::move(options));
    Bytes verdict;
    if (group.is_root()) {
        const trace::Trace all = trace::merge_parts(group.context(), [&](const Context&, const trace::AddPart& add) {
            group.gather(std::move(report), [&](int process, ByteView bytes) { add_parts(process, bytes, add); });
        });
        if (files_.empty()) {
            fail(Fault::wrong_format, "none of the inputs holds trace data");
        }
        all.parts().check_ranks(expected_ranks, needs_all_ranks);
        summary_ = *all.summary();
        trace::note_skew(group.context(), summary_);
        std::ranges::sort(stretches_, {},
                          [](const Stretch& s) { return std::tie(s.location, s.extent.first, s.extent.last); });
        put(verdict, std::ranges::adjacent_find(stretches_, [](const Stretch& a, const Stretch& b) {
                         return a.location.rank == b.location.rank && a.process != b.process;
                     }) != stretches_.end());
        put(verdict, all.parts().may_restart());
        put_blob(verdict, encode_catalogue({.definitions = all.definitions()}));
    } else {
        group.gather(std::move(report), {});
    }
    verdict = group.broadcast(std::move(verdict));
    ByteReader reader(verdict);
    splits_ranks_ = reader.get<bool>();
    may_restart_ = reader.get<bool>();
    own_->parts().leave_runs_joined();
    definitions_ = decode_catalogue(reader.blob()).definitions;

    trace::Unifier unifier;
    static_cast<void>(unifier.add({.names = definitions_.names, .communicators = definitions_.communicators}));
    ids_ = unifier.add(own_->definitions());
    trace::Definitions same;
    ids_.follow_with(unifier.finish(same));
    group.report();
}

// The report has each part without its definitions, and before them the definitions of all.
Bytes SharedTrace::survey(Group& group, std::span<const Input> inputs, formats::TraceOpenOptions options) {
    keep_own_assignments(group, inputs, options);
    const auto share = [&](Bytes own) { return group.share(std::move(own)); };
    Bytes parts;
    own_ = trace::merge_parts(group.context(), [&](const Context& context, const trace::AddPart& add) {
        const auto report_and_add = [&](trace::Part part) {
            put_string(parts, part.name);
            put(parts, part.is_merged);
            put(parts, part.states_job);
            put(parts, part.needs_numbering);
            // Only the root, which sees all parts, can tell a restart from a mixture of runs.
            put_blob(parts, trace::take_runs(part.definitions));
            put_blob(parts, encode_catalogue({.summary = *part.summary}));
            add(std::move(part));
        };
        formats::survey_traces(context, inputs, options, report_and_add, share);
    });
    Bytes report;
    put_blob(report, encode_catalogue({.definitions = own_->definitions()}));
    report.append(parts);
    return report;
}

void SharedTrace::add_parts(int process, ByteView report, const trace::AddPart& add) {
    ByteReader reader(report);
    trace::Definitions definitions = decode_catalogue(reader.blob()).definitions;
    while (!reader.at_end()) {
        trace::Part part{.name = std::string(reader.string()), .definitions = std::exchange(definitions, {})};
        part.is_merged = reader.get<bool>();
        part.states_job = reader.get<bool>();
        part.needs_numbering = reader.get<bool>();
        part.definitions.attributes.append(reader.blob());
        part.summary = decode_catalogue(reader.blob()).summary;
        for (const auto& [location, extent] : part.summary->locations) {
            stretches_.push_back({location, extent, process, files_.size(), part.needs_numbering});
        }
        files_.push_back(part.name);
        add(std::move(part));
    }
}

trace::StreamPointer SharedTrace::read() const {
    return ids_.is_identity() ? own_->read()
                              : transform(own_->read(), [this](trace::Slice& slice) { ids_.apply(slice); });
}

std::vector<std::vector<std::string>> SharedTrace::related_files() const {
    std::vector<std::size_t> leaders(files_.size());
    std::iota(leaders.begin(), leaders.end(), 0);
    const auto leader_of = [&](std::size_t file) {
        while (leaders[file] != file) {
            file = leaders[file] = leaders[leaders[file]];
        }
        return file;
    };
    for (std::size_t at = 1; at < stretches_.size(); ++at) {
        if (stretches_[at - 1].location.rank == stretches_[at].location.rank) {
            leaders[leader_of(stretches_[at].file)] = leader_of(stretches_[at - 1].file);
        }
    }
    std::vector<std::vector<std::string>> sets(files_.size());
    for (std::size_t file = 0; file < files_.size(); ++file) {
        sets[leader_of(file)].push_back(files_[file]);
    }
    std::erase_if(sets, [](const std::vector<std::string>& set) { return set.size() < 2; });
    return sets;
}

void SharedTrace::check_split_ranks() const {
    for (std::size_t at = 1; at < stretches_.size(); ++at) {
        const Stretch& a = stretches_[at - 1];
        const Stretch& b = stretches_[at];
        if (a.location.rank == b.location.rank && a.process != b.process &&
            (a.needs_numbering || b.needs_numbering || (a.location == b.location && a.extent.last == b.extent.first))) {
            throw Error(
                Fault::conflict,
                fmt::format(
                    "{} of process {} and {} of process {} hold rank {} in a way that one process must sort out",
                    files_[a.file], a.process, files_[b.file], b.process, a.location.rank),
                "copy them to one place, and merge them first");
        }
    }
}

}  // namespace muster::mpi
