// Events come in time order, and an archive is written by location. So they wait in a spool until the last has come.

#include <muster/formats/trace/occurrence.hpp>
#include <muster/formats/trace/otf2/entry_points.hpp>
#include <muster/formats/trace/otf2/module/write/archive_writer.hpp>
#include <muster/formats/trace/otf2/module/write/verdicts.hpp>

namespace muster::formats::otf2 {
namespace {

using trace::Kind;

Origin origin_of(const trace::Name& name) {
    static const std::map<std::string_view, Origin> records{{"MpiIrecvRequest", Origin::receive_posted},
                                                            {"NonBlockingCollectiveRequest", Origin::collective_posted},
                                                            {"MpiIsendComplete", Origin::send_completed},
                                                            {"MpiRequestTest", Origin::request_tested},
                                                            {"MpiRequestCancelled", Origin::request_cancelled},
                                                            {"ProgramBegin", Origin::program_begin},
                                                            {"ProgramEnd", Origin::program_end},
                                                            {"ThreadBegin", Origin::thread_begin},
                                                            {"ThreadEnd", Origin::thread_end}};
    if (name.category == parameter_category) {
        // The name is read back from the parameter's string.
        const bool fits = !name.text.empty() && name.text.find('\0') == std::string::npos &&
                          name.text.size() <= Vocabulary::longest_string;
        return fits ? Origin::parameter : Origin::none;
    }
    const auto found = name.category == record_category ? records.find(name.text) : records.end();
    return found == records.end() ? Origin::none : found->second;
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
          omissions_(context, output.name(), "OTF2") {
        std::ranges::transform(definitions.names, std::back_inserter(draft_.origins), origin_of);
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
            draft_.first = std::min(draft_.first, slice->first_time());
            draft_.last = std::max(draft_.last, slice->last_time());
            for (const trace::Position at : *order) {
                add(*tracks[at.run], slice->runs[at.run].location, *slice, slice->events[at.event]);
            }
        };
    }

    void finish() override {
        if (draft_.first > draft_.last) {
            draft_.first = draft_.last = 0;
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
    }

private:
    Track& track_of(trace::Location location) {
        Track& track = draft_.tracks[location];
        if (track.records == nullptr) {
            track.records = &draft_.spool.add_strand();
            track.collectives = &draft_.spool.add_strand();
            track.verdicts = &draft_.spool.add_strand();
        }
        return track;
    }

    void add(Track& track, trace::Location location, const trace::Slice& slice, const trace::Event& event) {
        record_.time = event.time;
        record_.kind = event.kind();
        record_.name = event.name;
        record_.was_posted = record_.has_request = record_.may_be_plain = false;
        record_.place = record_.posted_before = 0;
        record_.fields.clear();
        if (event.detail_number() != 0 || event.kind() > Kind::instant) {
            record_.detail = slice.detail(event);
            const ByteView attributes = slice.attributes(event);
            if (!attributes.empty() && !draft_.vocabulary.convert(attributes, record_.fields)) {
                alter(omissions_, {.what = "attributes of 16 MiB"}, location, event.time);
            }
            note(track, location);
        }
        spool(*track.records, track.last_time);
        if (record_.kind == Kind::collective && !record_.was_posted) {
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
            if (record_.kind != Kind::collective) {
                break;
            }
        }
        return std::nullopt;
    }

    void note(Track& track, trace::Location location) {
        if (trace::is_communication(record_.kind)) {
            highest_peer_ = std::max(highest_peer_, record_.detail.peer);
            draft_.pairing.note(location, record_, request());
        } else if (record_.kind == Kind::counter) {
            // In the set, and in the queue of definitions to write.
            constexpr std::uint64_t recorder_bytes = 128;
            const std::uint32_t metric = draft_.vocabulary.add_metric(record_.name, type_of_counter(record_.detail));
            draft_.share.add(track.metrics.insert(metric).second ? recorder_bytes : 0);
        } else if (record_.kind == Kind::instant && !record_.fields.empty()) {
            const Origin origin = draft_.origins[record_.name];
            const OTF2_Type type = draft_.vocabulary.attributes()[record_.fields[0].id].type;
            if (origin == Origin::parameter && type != OTF2_TYPE_FLOAT && type != OTF2_TYPE_DOUBLE) {
                draft_.vocabulary.add_parameter(record_.name, type);
            } else if (const auto id = request();
                       id && (origin == Origin::receive_posted || origin == Origin::collective_posted)) {
                draft_.pairing.note_posting(location, origin == Origin::receive_posted ? Kind::recv : Kind::collective,
                                            *id);
            }
        }
    }

    const Context& context_;
    std::string path_;
    Draft draft_;
    Omissions omissions_;
    Record record_;
    trace::Rank highest_peer_ = 0;
};

}  // namespace

extern "C" MUSTER_INTERNAL trace::Sink* muster_otf2_sink(const Context& context, const trace::Definitions& definitions,
                                                         OutputFile& output) {
    static_assert(std::is_same_v<decltype(muster_otf2_sink), CreateSink>);
    capture_errors();
    return std::make_unique<ArchiveSink>(context, definitions, output).release();
}

}  // namespace muster::formats::otf2
