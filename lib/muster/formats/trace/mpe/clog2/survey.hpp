#pragma once

#include <muster/formats/trace/mpe/clog2/constants.hpp>
#include <muster/formats/trace/mpe/clog2/preamble.hpp>
#include <muster/formats/trace/mpe/clog2/records.hpp>
#include <muster/formats/trace/mpe/use_counts.hpp>
#include <muster/trace/event.hpp>
#include <muster/trace/summary.hpp>

#include <map>
#include <set>

namespace muster::formats::clog2 {

/// Identifies a communicator across processes.
struct Gid {
    /// With a clock of 0 or 1, this number says that muster wrote the GID, and that `host` is the communicator's key.
    static constexpr std::int32_t key_mark = 0x6D747221;

    std::int32_t random = 0;
    std::uint64_t clock_bits = 0;
    std::string host;
    auto operator<=>(const Gid&) const = default;

    [[nodiscard]] bool holds_key() const {
        return random == key_mark && (clock_bits == 0 || std::bit_cast<double>(clock_bits) == 1) && !host.empty();
    }
};

struct CommRecord {
    CommAction action;
    std::int32_t id;
    /// Negative for a remote group.
    std::int32_t rank;
    trace::Rank world_rank;
    std::int32_t thread;
    Gid gid;
};

/// What an event id stands for.
struct EventType {
    trace::Kind kind = trace::Kind::instant;
    /// Shared, since a state has two ids, and a job knows what its files do.
    std::shared_ptr<const trace::Name> name;

    [[nodiscard]] static EventType of(trace::Kind kind, trace::Name name) {
        return {kind, std::make_shared<const trace::Name>(std::move(name))};
    }
    bool operator==(const EventType& other) const { return kind == other.kind && *name == *other.name; }
};

using RankAndEvent = std::pair<trace::Rank, std::int32_t>;

/// All that one pass over a file finds. Definitions may come last, or in another file, so nothing is resolved yet.
struct FileSurvey {
    InputPointer file;
    Preamble preamble;
    bool finished = true;
    /// Where the sound records end.
    std::uint64_t stop = 0;

    /// Each rank's last definition of each id.
    std::map<RankAndEvent, EventType> types;
    /// How many bare and cargo records have each id. Collective records add their ids, and no counts.
    std::map<trace::Rank, mpe::UseCounts> uses;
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
[[nodiscard]] FileSurvey survey_file(const Context& context, const InputPointer& file);

}  // namespace muster::formats::clog2
