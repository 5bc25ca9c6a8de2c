#pragma once

// What the survey of an RLOG or an IRLOG leaves: from there on, the two are read alike.

#include <muster/base/losses.hpp>
#include <muster/formats/trace/mpe/id_table.hpp>
#include <muster/formats/trace/mpe/rlog/chains.hpp>
#include <muster/formats/trace/survey.hpp>
#include <muster/trace/source.hpp>

#include <set>
#include <unordered_map>

namespace muster::formats::rlog {

struct RankStates {
    trace::Rank rank = 0;
    std::vector<Chain> chains;
    /// Otherwise the chains are the file's own levels.
    bool is_in_store = false;
    trace::Extent extent;
    mpe::IdTable uses;
    /// For `uses`.
    DefinitionShare share;
    std::set<std::int32_t> levels;

    void count(const Interval& interval) {
        extent.include({.events = 2, .first = interval.start, .last = interval.end});
        if (uses.of(interval.id)++ == 0) {
            share.hold(uses.bytes());
        }
        levels.insert(interval.level);
    }
};

/// A send or a receive.
struct Half {
    trace::Time time;
    std::uint64_t number;
    trace::Rank rank;
    trace::Rank peer;
    std::int32_t tag;
    std::int32_t length;
};

/// Some sends, or some receives, that lie near each other in time.
struct Halves {
    trace::Kind kind;
    trace::Extent extent;
    /// In any order. It may be called on any thread.
    std::function<Buffer<Half>()> load;
};

struct Log {
    InputPointer file;
    bool big_endian = false;
    std::shared_ptr<Store> store;
    /// By event id.
    std::map<std::int32_t, trace::Name> states;
    /// For `states`.
    DefinitionShare share;
    std::vector<RankStates> ranks;
    std::vector<Halves> halves;
    /// How many states of a rank may start at one time: they are put in order together.
    std::uint64_t most_at_one_time = 0;
    Losses losses;
    Account account;
    std::unordered_map<trace::Rank, trace::Extent> message_extents;

    /// After a change to `states`.
    void count_states() {
        // Its entry, and its place among the part's names.
        constexpr std::uint64_t state_bytes = 384;
        share.hold(states.size() * state_bytes);
    }

    /// For each half that `batch` will load.
    void count(Halves& batch, const Half& half) {
        const trace::Extent extent{.events = 1, .first = half.time, .last = half.time};
        batch.extent.include(extent);
        message_extents[half.rank].include(extent);
    }
};

/// How many to put in one `Halves`.
[[nodiscard]] std::size_t halves_at_a_time(const Context& context);

/// All levels of a file are read side by side. Throws if the budget cannot hold so many.
void check_level_count(const Context& context, const InputFile& file, std::uint64_t levels);

/// Fills in all but the format and its flags.
[[nodiscard]] trace::Part part_of(const TraceSurvey& survey, Log log);

}  // namespace muster::formats::rlog
