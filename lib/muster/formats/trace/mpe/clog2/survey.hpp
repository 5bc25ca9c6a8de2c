#pragma once

#include <muster/formats/trace/mpe/clog2/constants.hpp>
#include <muster/formats/trace/mpe/clog2/definition_pool.hpp>
#include <muster/formats/trace/mpe/clog2/layout/preamble.hpp>
#include <muster/formats/trace/mpe/clog2/layout/records.hpp>
#include <muster/formats/trace/mpe/id_table.hpp>
#include <muster/formats/trace/survey.hpp>
#include <muster/trace/event.hpp>
#include <muster/trace/summary.hpp>

#include <map>
#include <set>

namespace muster::formats::clog2 {

struct CommRecord {
    CommAction action;
    std::int32_t id;
    /// Negative for a remote group.
    std::int32_t rank;
    trace::Rank world_rank;
    std::int32_t thread;
    /// In the pool.
    const Gid* gid;
};

using RankAndEvent = std::pair<trace::Rank, std::int32_t>;

/// All that one pass over a file finds. Definitions may come last, or in another file, so nothing is resolved yet.
struct FileSurvey {
    InputPointer file;
    /// For the tables below.
    DefinitionShare share;
    Preamble preamble;
    bool finished = true;
    /// Where the sound records end.
    std::uint64_t stop = 0;

    /// Each rank's last definition of each id, as a handle of the pool.
    std::map<trace::Rank, mpe::IdTable> types;
    /// How many bare and cargo records have each id. Collective records add their ids, and no counts.
    std::map<trace::Rank, mpe::IdTable> uses;
    std::uint64_t source_locations = 0;
    std::vector<CommRecord> comms;
    /// Of messages and collectives outside the world: the communicator, that of the peer or root, and its rank there.
    std::set<std::array<std::int32_t, 3>> addresses;
    std::vector<trace::Correction> corrections;
    Constants constants;
    Account account;
    /// `kinds` lacks what `uses` counts.
    trace::Summary summary;
};

/// Under salvage it stops at the first damage, and reports the loss.
[[nodiscard]] FileSurvey survey_file(const TraceSurvey& of_all, DefinitionPool& pool, const InputPointer& file);

}  // namespace muster::formats::clog2
