#pragma once

#include <muster/base/io/input_file.hpp>
#include <muster/formats/trace/definition_quota.hpp>
#include <muster/trace/merge/spill.hpp>
#include <muster/trace/source.hpp>

#include <map>

namespace muster::formats {

/// For `Losses::report`: "kept 7 events, up to time 1.5".
[[nodiscard]] MUSTER_INTERNAL std::string kept_text(const trace::Extent& kept);

/// What a trace format's reader is given: all the inputs of its format, since one rank's file may explain another's.
struct MUSTER_INTERNAL TraceSurvey {
    const Context& context;
    std::span<const InputPointer> files;
    /// See `TraceOpenOptions::one_pass`.
    bool as_it_comes;
    /// For whatever has to be sorted. All inputs share it, and so its part of the memory budget.
    std::shared_ptr<trace::Spill> spill;
    trace::AddPart add;
    /// Set if other processes survey the other files: takes what this one knows, and returns what each does. Then a
    /// reader is called even with no files, and calls this equally often on every process.
    std::function<std::vector<Bytes>(Bytes)> share;
    /// Each file's place among all the inputs, on all processes.
    std::span<const std::size_t> positions;

    /// By files' names: the ranks that the user has given them. The parts get those in any case.
    const std::map<std::string, trace::Rank>* assigned_ranks = nullptr;
    /// The user has said how many ranks there are, so that a missing file will show.
    bool is_counted = false;
    /// For a reader that takes a file's rank from its place: tells the user if the order may not be the one meant.
    std::function<void()> note_order;
    /// One for all the files.
    std::shared_ptr<DefinitionQuota> definition_quota = std::make_shared<DefinitionQuota>(context);

    /// Runs `survey` for each file, on any thread, and then its results in the order of the files. Under salvage,
    /// a file for which it throws a loss is reported and left out.
    void for_each_file(const std::function<Commit(const InputPointer&)>& survey) const;
};

}  // namespace muster::formats
