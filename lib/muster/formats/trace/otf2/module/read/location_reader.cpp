#include <muster/formats/trace/otf2/module/read/location_reader.hpp>

#include <muster/base/io/descriptor.hpp>
#include <muster/formats/trace/otf2/module/read/event_callbacks.hpp>
#include <muster/formats/trace/otf2/module/read/framing.hpp>
#include <muster/trace/stream.hpp>

namespace muster::formats::otf2 {

template <class Step>
void LocationReader::until_damage(const Step& step) {
    try {
        step();
        return;
    } catch (const Malformed& cause) {
        fault_ =
            Error(Fault::damaged, fmt::format("{}: damaged at event {}: {}", path_, tally().records, cause.what()));
    } catch (const Error& error) {
        if (!error.is_loss()) {
            throw;
        }
        fault_ = error;
    }
    records_left_ = 0;
}

LocationReader::LocationReader(Job& job, const std::string& stem, const Job::Place& place, bool needs_definitions)
    : builder_(job, place.location), path_(fmt::format("{}/{}.evt", stem, place.id)) {
    if (place.declared_events == 0 && status_of(path_).type == FileStatus::Type::missing) {
        return;
    }
    Framing framing = check_event_file(path_, job.globals().event_chunk_size);
    records_left_ = framing.events;
    fault_ = std::move(framing.fault);
    if (records_left_ > 0) {
        until_damage([&] { open(stem, place.id, needs_definitions); });
    }
}

// The library applies mapping tables and clock offsets only if they are read after the event reader is made.
void LocationReader::open(const std::string& stem, OTF2_LocationRef id, bool needs_definitions) {
    reader_ = open_reader(stem);
    check(OTF2_Reader_SelectLocation(reader_.get(), id), path_);
    check(OTF2_Reader_OpenEvtFiles(reader_.get()), path_);
    events_ = check(OTF2_Reader_GetEvtReader(reader_.get(), id), path_);
    check(OTF2_Reader_RegisterEvtCallbacks(reader_.get(), events_, event_callbacks(), &builder_), path_);
    const std::string definitions = fmt::format("{}/{}.def", stem, id);
    if ((needs_definitions || status_of(definitions).type != FileStatus::Type::missing) &&
        check_definition_file(definitions, builder_.job().globals().definition_chunk_size)) {
        read_definitions(definitions, id);
    }
}

void LocationReader::read_definitions(const std::string& path, OTF2_LocationRef id) {
    const Owned<OTF2_DefReaderCallbacks, OTF2_DefReaderCallbacks_Delete> callbacks(OTF2_DefReaderCallbacks_New());
    on_definition<LocationReader>(callbacks.get(), OTF2_DefReaderCallbacks_SetMappingTableCallback,
                                  [](LocationReader& reader, auto...) { ++reader.mapping_tables_; });
    on_definition<LocationReader>(callbacks.get(), OTF2_DefReaderCallbacks_SetClockOffsetCallback,
                                  [](LocationReader& reader, OTF2_TimeStamp, std::int64_t offset, double) {
                                      Clock& clock = reader.clock_;
                                      clock = {clock.measurements + 1, std::min(clock.least, offset),
                                               std::max(clock.most, offset)};
                                  });
    check(OTF2_Reader_OpenDefFiles(reader_.get()), path);
    OTF2_DefReader* definitions = check(OTF2_Reader_GetDefReader(reader_.get(), id), path);
    check(OTF2_Reader_RegisterDefCallbacks(reader_.get(), definitions, callbacks.get(), this), path);
    check(OTF2_Reader_ReadAllLocalDefinitions(reader_.get(), definitions, &definitions_), path);
    check(OTF2_Reader_CloseDefReader(reader_.get(), definitions), path);
}

void LocationReader::read_records(std::uint64_t count) {
    const std::uint64_t before = tally().records;
    std::uint64_t read = 0;
    check(OTF2_Reader_ReadLocalEvents(reader_.get(), events_, count, &read), path_);
    if (read != count) {
        malformed("libotf2 finds no more, though {} should follow", records_left_ - read);
    }
    if (tally().records - before != read) {
        throw Error(Fault::too_new, path_ + ": has kinds of records that this muster does not know");
    }
    records_left_ -= count;
}

trace::Slice LocationReader::read(std::size_t events) {
    // A record may make many events, or have long attributes.
    constexpr std::uint64_t step = 64;
    trace::Slice& slice = builder_.slice();
    slice.events.reserve(std::min(events, records_left_) + step);
    until_damage([&] {
        while (records_left_ > 0 && slice.size_in_bytes() < events * trace::typical_event_bytes) {
            read_records(std::min(step, records_left_));
        }
    });
    return std::exchange(slice, {});
}

}  // namespace muster::formats::otf2
