// Events come in time order, and an archive is written by location. So they wait in a spool until the last has come.

#include <muster/formats/trace/occurrence.hpp>
#include <muster/formats/trace/otf2/entry_points.hpp>
#include <muster/formats/trace/otf2/module/write/archive_writer.hpp>
#include <muster/formats/trace/otf2/module/write/restorer.hpp>
#include <muster/formats/trace/otf2/module/write/roles.hpp>
#include <muster/formats/trace/otf2/module/write/verdicts.hpp>

namespace muster::formats::otf2 {
namespace {

using trace::Kind;

/// What events of some name have to do with requests.
enum class Requesting : std::uint8_t { none, posts_receive, posts_collective, collective_call };

Requesting requesting_of(const trace::Name& name) {
    if (name.category == record_category) {
        return name.text == "MpiIrecvRequest"                ? Requesting::posts_receive
               : name.text == "NonBlockingCollectiveRequest" ? Requesting::posts_collective
                                                             : Requesting::none;
    }
    return starts_collective(name.text) ? Requesting::collective_call : Requesting::none;
}

bool has_threads_side_by_side(const trace::Slice& slice) {
    return std::ranges::adjacent_find(slice.runs, {}, [](const trace::Run& run) { return run.location.rank; }) !=
           slice.runs.end();
}

class ArchiveSink : public trace::Sink {
public:
    ArchiveSink(const Context& context, const trace::Definitions& definitions, const OutputFile& output)
        : context_(context),
          path_(output.temporary()),
          draft_(context, definitions, output.name()),
          restorer_(draft_),
          omissions_(context, output.name(), "OTF2") {
        std::ranges::transform(definitions.names, std::back_inserter(requesting_), requesting_of);
    }

    Commit prepare(trace::SlicePointer slice) override {
        // Only the order within each rank matters.
        auto order = std::make_shared<const Buffer<trace::Position>>(
            has_threads_side_by_side(*slice) ? time_order(*slice) : stored_order(*slice));
        return [this, slice, order] {
            std::vector<Track*> tracks;
            for (const trace::Run& run : slice->runs) {
                tracks.push_back(&track_of(run.location));
            }
            draft_.extent.include({slice->events.size(), slice->first_time(), slice->last_time()});
            for (const trace::Position at : *order) {
                add(*tracks[at.run], slice->runs[at.run].location, *slice, slice->events[at.event]);
            }
        };
    }

    void finish() override {
        for (auto& [location, track] : draft_.tracks) {
            spool_group(track, location);
        }
        set_origin();
        for (const auto& [location, view] : draft_.originals.views()) {
            track_of(location);
        }
        for (const trace::LocationInfo& info : draft_.definitions.locations) {
            track_of(info.location);
        }
        std::vector<trace::Rank> present;
        for (const auto& [location, track] : draft_.tracks) {
            if (present.empty() || present.back() != location.rank) {
                present.push_back(location.rank);
            }
        }
        const Roster roster(draft_.definitions, present, highest_peer_, draft_.quota);
        for (const trace::Rank rank : roster.ranks()) {
            if (!std::ranges::binary_search(present, rank)) {
                track_of({.rank = rank});
            }
        }
        draft_.pairing.conclude();
        judge_other_channels(draft_);
        write_archive(context_, draft_, roster, path_);
        omissions_.report();
        if (draft_.originals.has_conflicts()) {
            context_.omit(
                draft_.file +
                ": some definitions of its OTF2 inputs are left out: they are of ranks that went or moved, or "
                "the inputs disagree on them");
        }
    }

private:
    Track& track_of(trace::Location location) {
        Track& track = draft_.tracks[location];
        if (track.records == nullptr) {
            track.records = &draft_.spool.add_strand();
            track.collectives = &draft_.spool.add_strand();
            track.verdicts = &draft_.spool.add_strand();
            const auto view = draft_.originals.views().find(location);
            track.view = view == draft_.originals.views().end() ? nullptr : view->second;
        }
        return track;
    }

    // Ticks are nanoseconds on the clock of the original or of the trace, moved only if some would be negative.
    void set_origin() {
        draft_.first = draft_.extent.events == 0 ? 0 : std::min(draft_.first, draft_.extent.first);
        const Contents* original = draft_.originals.only();
        draft_.origin = std::min(draft_.first,
                                 original == nullptr ? 0 : -original->clock.nanoseconds(original->clock.global_offset));
    }

    void start_record(trace::Time time, Kind kind, trace::NameId name) {
        record_.time = time;
        record_.kind = kind;
        record_.name = name;
        record_.was_posted = record_.has_request = record_.may_be_plain = false;
        record_.place = record_.posted_before = 0;
        record_.form = 0;
        record_.fields.clear();
    }

    void add(Track& track, trace::Location location, const trace::Slice& slice, const trace::Event& event) {
        const auto start = [&] {
            start_record(event.time, event.kind(), event.name);
            if (event.kind() > Kind::instant) {
                record_.detail = slice.detail(event);
            }
        };
        const ByteView attributes = event.detail_number() == 0 ? ByteView() : slice.attributes(event);
        const auto gather = [&] {
            return event.kind() == Kind::counter && track.view != nullptr &&
                   restorer_.gather(track, location, record_, attributes);
        };
        start();
        bool is_gathered = gather();
        if (!is_gathered && !track.group.counters.empty()) {
            spool_group(track, location);
            start();
            is_gathered = gather();
        }
        if (!is_gathered) {
            add_record(track, location, attributes);
        }
    }

    // What is not the whole of a record, as after a choice by name, gets metrics of its own.
    void spool_group(Track& track, trace::Location location) {
        MetricGroup& group = track.group;
        start_record(group.time, Kind::counter, 0);
        if (!group.counters.empty() && Restorer::is_full(group) && Restorer::restore(group, record_)) {
            convert(location, {Kind::counter, group.attributes, group.taken, track.view});
            spool(*track.records, track.last_time);
        } else {
            for (const auto& [name, detail] : group.counters) {
                start_record(group.time, Kind::counter, name);
                record_.detail = detail;
                add_record(track, location, group.attributes);
            }
        }
        group.counters.clear();
    }

    void convert(trace::Location location, const Vocabulary::Rest& rest) {
        if (!rest.attributes.empty() && !draft_.vocabulary.convert(rest, record_.fields)) {
            alter(omissions_, {.what = "attributes of 16 MiB"}, location, record_.time);
        }
    }

    void add_record(Track& track, trace::Location location, ByteView attributes) {
        const trace::NameId name = record_.name;
        const bool is_state = record_.kind <= Kind::leave;
        if (is_state) {
            track.entered_name = record_.kind == Kind::enter ? name : 0;
            track.entered_time = record_.time;
        }
        if (!is_state || !attributes.empty() || !draft_.originals.empty()) {
            convert(location, {record_.kind, attributes, restorer_.restore(track, record_, attributes), track.view});
            note(track, location, name);
        }
        spool(*track.records, track.last_time);
        if (record_.kind == Kind::collective && !record_.has_request) {
            // A recorder's two readings of one tick can differ, and so can their corrections.
            if (track.view == nullptr && name != 0 && name == track.entered_name) {
                record_.detail.lead = std::min(record_.detail.lead, trace::distance(track.entered_time, record_.time));
            }
            record_.fields.clear();
            spool(*track.collectives, track.last_collective_time);
            draft_.first = std::min(draft_.first, record_.begin());
        }
    }

    void spool(Spool::Strand& strand, trace::Time& previous) {
        record_.put(strand.tail, std::exchange(previous, record_.time));
        draft_.spool.settle(strand);
    }

    // Where the source puts it, and so where the writer will look for it.
    [[nodiscard]] std::optional<std::uint64_t> request() const {
        for (const Field& field : record_.fields) {
            const Vocabulary::Attribute& attribute = draft_.vocabulary.attributes()[field.id];
            if (attribute.key == request_key && attribute.type == OTF2_TYPE_UINT64) {
                return field.bits;
            }
            if (record_.kind != Kind::collective || (attribute.key != sent_key && attribute.key != received_key)) {
                break;
            }
        }
        return std::nullopt;
    }

    void note(const Track& track, trace::Location location, trace::NameId name) {
        const Requesting requesting = requesting_[name];
        if (trace::is_communication(record_.kind)) {
            highest_peer_ = std::max(highest_peer_, record_.detail.peer);
            draft_.uses_no_communicator = draft_.uses_no_communicator || record_.detail.communicator == 0;
            draft_.pairing.note(location, record_, request());
            record_.has_request =
                record_.has_request || (record_.kind == Kind::collective && requesting == Requesting::collective_call);
        } else if (record_.kind == Kind::leave && requesting == Requesting::collective_call && track.view == nullptr) {
            if (const auto id = request()) {
                record_.has_request = true;
                draft_.pairing.note_posting(location, Kind::collective, *id);
            }
        } else if (record_.kind == Kind::instant && record_.form != 0 && requesting != Requesting::none &&
                   record_.values[0] != undefined) {
            draft_.pairing.note_posting(
                location, requesting == Requesting::posts_receive ? Kind::recv : Kind::collective, record_.values[0]);
        }
    }

    const Context& context_;
    std::string path_;
    Draft draft_;
    Restorer restorer_;
    /// By name.
    std::vector<Requesting> requesting_;
    Omissions omissions_;
    Record record_;
    trace::Rank highest_peer_ = 0;
};

}  // namespace

extern "C" MUSTER_INTERNAL trace::Sink* muster_otf2_sink(const Context& context, const trace::Definitions& definitions,
                                                         OutputFile& output) {
    static_assert(std::is_same_v<decltype(muster_otf2_sink), CreateSink>);
    capture_errors();
    try {
        return std::make_unique<ArchiveSink>(context, definitions, output).release();
    } catch (const Malformed& cause) {
        fail(Fault::damaged, "the trace's attribute that holds the definitions of an OTF2 archive is damaged: {}",
             cause.what());
    }
}

}  // namespace muster::formats::otf2
