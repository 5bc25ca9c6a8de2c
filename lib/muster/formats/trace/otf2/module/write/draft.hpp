#pragma once

#include <muster/formats/trace/otf2/module/pairing.hpp>
#include <muster/formats/trace/otf2/module/write/roster.hpp>
#include <muster/formats/trace/otf2/module/write/vocabulary.hpp>

#include <set>

namespace muster::formats::otf2 {

/// One location's part of a `Draft`.
struct Track {
    Spool::Strand* records = nullptr;
    /// Its blocking collectives once more, since their beginnings are written before the events in between.
    Spool::Strand* collectives = nullptr;
    /// By the places of their ends.
    Spool::Strand* verdicts = nullptr;
    trace::Time last_time = 0;
    trace::Time last_collective_time = 0;
    std::set<std::uint32_t> metrics;
    /// Set when it has been written.
    std::uint64_t record_count = 0;
};

/// The record that an instant of this name came from, where the sink can write that again.
enum class Origin : std::uint8_t {
    none,
    parameter,
    receive_posted,
    collective_posted,
    send_completed,
    request_tested,
    request_cancelled,
    program_begin,
    program_end,
    thread_begin,
    thread_end
};

/// A whole trace, sorted by location, with all that must be known before its first record is written.
struct Draft {
    Draft(const Context& of_command, const trace::Definitions& of_trace, std::string name)
        : context(of_command),
          definitions(of_trace),
          file(std::move(name)),
          quota(std::make_shared<DefinitionQuota>(context)),
          share(quota),
          spool(context),
          vocabulary(context, of_trace, spool, quota),
          pairing(context) {}

    const Context& context;
    const trace::Definitions& definitions;
    /// For messages.
    std::string file;
    std::shared_ptr<DefinitionQuota> quota;
    /// For the metrics of the tracks.
    DefinitionShare share;
    Spool spool;
    Vocabulary vocabulary;
    Pairing pairing;
    std::map<trace::Location, Track> tracks;
    /// By name.
    std::vector<Origin> origins;
    /// Of events, and of the beginnings of collectives.
    trace::Time first = trace::latest_time;
    trace::Time last = trace::earliest_time;

    /// Ticks are the trace's nanoseconds, moved only if some are negative.
    [[nodiscard]] OTF2_TimeStamp tick(trace::Time time) const {
        return trace::distance(std::min<trace::Time>(first, 0), time);
    }
};

}  // namespace muster::formats::otf2
