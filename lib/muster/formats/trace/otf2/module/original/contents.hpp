#pragma once

// An archive's definitions travel with its events, in one attribute of the trace, so that a copy can have them again.

#include <muster/base/wide.hpp>
#include <muster/formats/trace/definition_quota.hpp>
#include <muster/formats/trace/otf2/module/original/definition.hpp>
#include <muster/trace/trace.hpp>

#include <map>

namespace muster::formats::otf2 {

/// What an anchor file says of its trace.
struct Anchor {
    std::string creator;
    std::string machine;
    std::string description;
    std::map<std::string, std::string> properties;
};

struct ClockProperties {
    std::uint64_t ticks_per_second = 0;
    std::uint64_t global_offset = 0;
    std::uint64_t length = 0;
    std::uint64_t date = OTF2_UNDEFINED_TIMESTAMP;

    /// To the nearest; 0 for more than 292 years.
    [[nodiscard]] trace::Time nanoseconds(std::uint64_t ticks) const {
        const Wide time = (Wide{ticks} * trace::nanoseconds_per_second + ticks_per_second / 2) / ticks_per_second;
        return time > trace::latest_time ? 0 : static_cast<trace::Time>(time);
    }
};

/// All that another program's archive has besides its events.
struct Contents {
    /// Where a location's events are in the trace.
    struct Seat {
        trace::Location location;
        std::string host;
    };

    Anchor anchor;
    ClockProperties clock;
    /// Each text once.
    std::vector<std::string> strings;
    /// Each keeps its id. But its references are `undefined`, or places: among the strings, or among the definitions
    /// before it.
    std::vector<Definition> definitions;
    /// By the places of all locations.
    std::map<std::uint64_t, Seat> seats;
    /// The id of MPI_COMM_WORLD.
    std::uint64_t world = undefined;
    /// Of its events, by which a cut is told from the whole.
    trace::Extent extent;

    /// About what these take in memory, with the tables that are made of them.
    static std::uint64_t bytes_of(std::size_t values) { return 192 + 8 * values; }
    static std::uint64_t bytes_of(std::string_view string) { return 64 + string.size(); }
};

/// As an attribute of a trace. Empty if it would be too large for one.
[[nodiscard]] Bytes attribute_for(const Contents& contents);

/// A rank that has been given another number.
struct Move {
    trace::Rank from;
    trace::Rank to;
};

/// What such an attribute holds.
struct Carried {
    Contents contents;
    /// After each, the trace had only that rank of the archive.
    std::vector<Move> moves;
};

/// Nothing for any other attribute, and for one that a later release wrote. Throws `Malformed`.
[[nodiscard]] std::optional<Carried> carried_by(std::string_view key, const trace::AttributeValue& value,
                                                DefinitionShare& share);

}  // namespace muster::formats::otf2
