#pragma once

#include <muster/formats/trace/otf2/module/open_regions.hpp>
#include <muster/formats/trace/otf2/module/pairing.hpp>
#include <muster/formats/trace/otf2/module/write/roster.hpp>
#include <muster/formats/trace/otf2/module/write/vocabulary.hpp>

#include <set>

namespace muster::formats::otf2 {

/// Counters that have come so far, and may be the members of one record of an original's metric.
struct MetricGroup {
    std::optional<Originals::Entry> metric;
    trace::Time time = 0;
    /// Of each. The first are `taken` to tell the metric.
    Bytes attributes;
    std::size_t taken = 0;
    std::vector<std::pair<trace::NameId, trace::Detail>> counters;
};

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
    /// Of its latest event that was an enter or a leave; 0 for a leave.
    trace::NameId entered_name = 0;
    trace::Time entered_time = 0;
    /// Null unless it is from another program's archive.
    const Originals::View* view = nullptr;
    OpenRegions open;
    MetricGroup group;
    /// Set when it has been written.
    std::uint64_t record_count = 0;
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
          originals(of_trace, quota),
          vocabulary(context, of_trace, originals, spool, quota),
          pairing(context) {}

    const Context& context;
    const trace::Definitions& definitions;
    /// For messages.
    std::string file;
    std::shared_ptr<DefinitionQuota> quota;
    /// For what the tracks keep.
    DefinitionShare share;
    Spool spool;
    Originals originals;
    Vocabulary vocabulary;
    Pairing pairing;
    std::map<trace::Location, Track> tracks;
    bool uses_no_communicator = false;
    trace::Extent extent;
    /// Of events, and of the beginnings of collectives.
    trace::Time first = trace::latest_time;
    /// The time of tick 0.
    trace::Time origin = 0;

    [[nodiscard]] OTF2_TimeStamp tick(trace::Time time) const { return trace::distance(origin, time); }
    /// The one original, if this is all of it. Otherwise null.
    [[nodiscard]] const Contents* whole_original() const {
        const Contents* original = originals.only();
        return original != nullptr && original->extent == extent ? original : nullptr;
    }
};

}  // namespace muster::formats::otf2
