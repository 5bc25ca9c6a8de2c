#include <muster/formats/trace/mpe/clog2/event_reader.hpp>

namespace muster::formats::clog2 {

using trace::Kind;

EventReader::EventReader(const Context& context, const KnownFile& known)
    : known_(&known),
      cursor_(*known.file, known.preamble, known.stop),
      timeline_(known.preamble),
      counters_(context, known.store) {}

const Dictionary::Event& EventReader::event_of(trace::Rank rank, std::int32_t id) {
    return recent_events_.get(rank, id, [&]() -> const Dictionary::Event& {
        const Dictionary& dictionary = known_->dictionary;
        const RankAndEvent use(rank, id);
        if (const auto own = std::ranges::lower_bound(dictionary.events, use, {}, &Dictionary::Event::use);
            own != dictionary.events.end() && own->use == use) {
            return *own;
        }
        const auto common = dictionary.common_events.find(id);
        if (common == dictionary.common_events.end()) {
            malformed("the file has changed since it was opened");
        }
        return common->second;
    });
}

// A peer stays unknown if its own file, which alone says who it is, is not among the inputs.
trace::Detail EventReader::addressed(std::int32_t comm, std::int32_t peer_comm, std::int32_t peer) {
    const auto found = known_->dictionary.communicators.find({comm, peer_comm});
    if (found == known_->dictionary.communicators.end()) {
        return {};
    }
    trace::Detail detail{.communicator = found->second.id};
    if (const Members* peers = found->second.peers.get(); peers == nullptr) {
        detail.peer = peer >= 0 && peer <= trace::max_rank ? peer : trace::unknown;
    } else if (const auto member = peers->find(peer); member != peers->end()) {
        detail.peer = member->second;
    }
    return detail;
}

void EventReader::number(trace::Rank rank, Kind kind, trace::Detail& detail) {
    detail.number = counters_.at(trace::Series::of(rank, kind, detail))++;
}

void EventReader::add_message(trace::Slice& slice, const Record& record) {
    const Timeline::Track& track = timeline_.place(record);
    const Kind kind = record.event() == send_event ? Kind::send : Kind::recv;
    // A per-rank file has only a placeholder for the peer's communicator.
    trace::Detail detail =
        addressed(record.comm(), known_->preamble.merged ? record.integer(28) : record.comm(), record.integer(32));
    detail.tag = std::max(record.integer(36), trace::unknown);
    detail.bytes = std::max(record.integer(40), trace::unknown);
    number(track.location.rank, kind, detail);
    slice.add(track.location, track.extent.last, kind, 0, detail);
}

void EventReader::add_numbered(trace::Slice& slice, const Record& record, const Timeline::Track& track) {
    const Dictionary::Event& event = event_of(track.location.rank, record.event());
    attributes_.clear();
    if (record.type() == Type::cargo) {
        event.layout->decode(record.bytes(32, cargo_size), attributes_);
    }
    const auto& keys = known_->dictionary.communicator_keys;
    if (const auto key = record.comm() == world_id ? keys.end() : keys.find(record.comm());
        key != keys.end() && key->second != "world") {
        attributes_.add(communicator_key, std::string_view(key->second));
    }
    slice.add(track.location, track.extent.last, event.kind, event.name, {}, attributes_);
}

[[gnu::noinline]] void EventReader::add_rare(trace::Slice& slice, const Record& record) {
    if (record.type() == Type::comm || record.type() == Type::time_shift) {
        timeline_.follow(record);
        return;
    }
    if (record.type() < Type::bare) {
        return;
    }
    const Timeline::Track& track = timeline_.place(record);
    if (record.type() == Type::source_location) {
        attributes_.clear();
        attributes_.add("id", std::int64_t{record.integer(24)}).add("line", std::int64_t{record.integer(28)});
        attributes_.add("file", record.text(32, format_size));
        slice.add(track.location, track.extent.last, Kind::instant, known_->dictionary.source_location, {},
                  attributes_);
        return;
    }
    if (record.type() != Type::collective) {
        add_numbered(slice, record, track);
        return;
    }
    const Dictionary::Event& event = event_of(track.location.rank, record.event());
    trace::Detail detail = addressed(record.comm(), record.comm(), record.integer(28));
    detail.bytes = std::max(record.integer(32), trace::unknown);
    detail.variant = static_cast<std::uint8_t>(event.operation);
    number(track.location.rank, Kind::collective, detail);
    slice.add(track.location, track.extent.last, Kind::collective, event.name, detail);
}

void EventReader::add(trace::Slice& slice, const Record& record) {
    if (record.type() == Type::bare && record.comm() == world_id) [[likely]] {
        const Timeline::Track& track = timeline_.place(record);
        const Dictionary::Event& event = event_of(track.location.rank, record.event());
        slice.add(track.location, track.extent.last, event.kind, event.name);
    } else if (record.type() == Type::message) {
        add_message(slice, record);
    } else {
        add_rare(slice, record);
    }
}

bool EventReader::read(trace::Slice& slice, std::size_t bytes) {
    return cursor_.advance(bytes, [&](const Record& record) { add(slice, record); });
}

}  // namespace muster::formats::clog2
