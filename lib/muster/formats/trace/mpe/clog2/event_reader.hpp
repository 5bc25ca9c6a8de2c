#pragma once

#include <muster/formats/trace/mpe/clog2/job.hpp>
#include <muster/formats/trace/mpe/clog2/layout/record_cursor.hpp>
#include <muster/formats/trace/mpe/clog2/layout/timeline.hpp>
#include <muster/trace/matching/series.hpp>

namespace muster::formats::clog2 {

/// A file that has been surveyed and resolved.
struct KnownFile {
    InputPointer file;
    Preamble preamble;
    std::uint64_t stop;
    Dictionary dictionary;
    /// For the counters of messages. All files share it.
    std::shared_ptr<Store> store;
};

/// Makes events of a file's records, in file order. `known` must outlive it.
class EventReader {
public:
    EventReader(const Context& context, const KnownFile& known);

    /// Adds the events in about the next `bytes` bytes of the file. False if the log had ended.
    bool read(trace::Slice& slice, std::size_t bytes);

private:
    void add(trace::Slice& slice, const Record& record);
    void add_message(trace::Slice& slice, const Record& record);
    void add_rare(trace::Slice& slice, const Record& record);
    void add_numbered(trace::Slice& slice, const Record& record, const Timeline::Track& track);
    const Dictionary::Event& event_of(trace::Rank rank, std::int32_t id);
    trace::Detail addressed(std::int32_t comm, std::int32_t peer_comm, std::int32_t peer);
    void number(trace::Rank rank, trace::Kind kind, trace::Detail& detail);

    const KnownFile* known_;
    RecordCursor cursor_;
    Timeline timeline_;
    Recent<const Dictionary::Event> recent_events_;
    trace::SeriesCounters counters_;
    trace::Attributes attributes_;
};

}  // namespace muster::formats::clog2
