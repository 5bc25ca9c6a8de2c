// The field numbers are those of the .proto files under protos/perfetto/trace in Perfetto's source.

#include <muster/formats/trace/perfetto/module/packets.hpp>

#include <muster/trace/attributes.hpp>

namespace muster::formats::perfetto {
namespace {

using protozero::pbf_writer;

namespace packet {
constexpr unsigned timestamp = 8, sequence = 10, track_event = 11, interned_data = 12, flags = 13,
                   track_descriptor = 60;
constexpr unsigned state_cleared = 1, needs_state = 2;
}  // namespace packet

namespace track {
constexpr unsigned uuid = 1, name = 2, process = 3, thread = 4, parent = 5, counter = 8;
constexpr unsigned pid = 1, tid = 2, thread_name = 5, process_name = 6;
}  // namespace track

namespace event {
constexpr unsigned category = 3, annotation = 4, type = 9, name = 10, track = 11, integer = 30, real = 44, flows = 47,
                   ending_flows = 48;
}  // namespace event

namespace annotation {
constexpr unsigned key_id = 1, boolean = 2, unsigned_integer = 3, integer = 4, real = 5, text = 6, key = 10, entry = 11,
                   item = 12;
}  // namespace annotation

void add_text(pbf_writer& message, unsigned field, std::string_view text) {
    message.add_string(field, text.data(), text.size());
}

}  // namespace

Packets::Packets(const Context& context, const trace::Definitions& definitions, OutputFile& output)
    : definitions_(&definitions), output_(&output), deferred_(context), ids_of_names_(definitions.names.size()) {
    pbf_writer(packet_).add_uint32(packet::flags, packet::state_cleared);
    write_packet();
}

template <class Describe>
Track Packets::describe_track(const Describe& describe) {
    {
        pbf_writer message(packet_);
        pbf_writer descriptor(message, packet::track_descriptor);
        descriptor.add_uint64(track::uuid, ++last_track_);
        describe(descriptor);
    }
    write_packet();
    return last_track_;
}

Track Packets::add_process(std::int32_t pid, std::string_view name) {
    return describe_track([&](pbf_writer& descriptor) {
        pbf_writer process(descriptor, track::process);
        process.add_int32(track::pid, pid);
        add_text(process, track::process_name, name);
    });
}

Track Packets::add_thread(std::int32_t pid, std::int32_t tid, std::string_view name) {
    return describe_track([&](pbf_writer& descriptor) {
        pbf_writer thread(descriptor, track::thread);
        thread.add_int32(track::pid, pid);
        thread.add_int32(track::tid, tid);
        add_text(thread, track::thread_name, name);
    });
}

Track Packets::add_track(Track parent, std::string_view name, bool is_counter) {
    return describe_track([&](pbf_writer& descriptor) {
        descriptor.add_uint64(track::parent, parent);
        add_text(descriptor, track::name, name);
        if (is_counter) {
            descriptor.add_message(track::counter, "", 0);
        }
    });
}

std::uint64_t Packets::intern(Interned& table, std::string_view text) {
    const auto known = table.ids.find(text);
    return known != table.ids.end() ? known->second : table.ids.emplace(text, define(table, text)).first->second;
}

std::uint64_t Packets::define(Interned& table, std::string_view text) {
    const std::uint64_t id = ++table.count;
    pbf_writer data(new_texts_);
    pbf_writer entry(data, table.field);
    entry.add_uint64(1, id);
    add_text(entry, 2, text);
    return id;
}

void Packets::add_name(pbf_writer& body, const TrackEvent& event) {
    NameIds& ids = ids_of_names_[event.name];
    if (const trace::Name& name = definitions_->names[event.name]; ids.text == 0 && !name.text.empty()) {
        ids = {.text = define(names_, name.text),
               .category = name.category.empty() ? 0 : intern(categories_, name.category)};
    }
    body.add_uint64(event::name, ids.text != 0 && !event.is_renamed ? ids.text : intern(names_, event.fallback));
    if (ids.category != 0) {
        body.add_uint64(event::category, ids.category);
    }
}

void Packets::add_annotations(pbf_writer& parent, unsigned field, ByteView attributes, bool has_keys) {
    constexpr std::size_t most_keys = std::size_t{1} << 16U;
    for (trace::AttributeReader reader(attributes); reader.next();) {
        pbf_writer entry(parent, field);
        if (has_keys && keys_.ids.size() < most_keys) {
            entry.add_uint64(annotation::key_id, intern(keys_, reader.key()));
        } else if (has_keys) {
            add_text(entry, annotation::key, reader.key());
        }
        std::visit(
            [&]<class Value>(const Value& value) {
                if constexpr (std::is_same_v<Value, bool>) {
                    entry.add_bool(annotation::boolean, value);
                } else if constexpr (std::is_same_v<Value, std::int64_t>) {
                    entry.add_int64(annotation::integer, value);
                } else if constexpr (std::is_same_v<Value, std::uint64_t>) {
                    entry.add_uint64(annotation::unsigned_integer, value);
                } else if constexpr (std::is_floating_point_v<Value>) {
                    entry.add_double(annotation::real, value);
                } else if constexpr (std::is_same_v<Value, std::string_view>) {
                    add_text(entry, annotation::text, value);
                } else if constexpr (std::is_same_v<Value, std::monostate>) {
                    add_text(entry, annotation::text, "null");
                } else if (value.bytes.empty()) {
                    add_text(entry, annotation::text, value.is_list ? "[]" : "{}");
                } else {
                    add_annotations(entry, value.is_list ? annotation::item : annotation::entry, value.bytes,
                                    !value.is_list);
                }
            },
            reader.value());
    }
}

void Packets::add(const TrackEvent& event) {
    body_.clear();
    new_texts_.clear();
    pbf_writer body(body_);
    body.add_uint32(event::type, static_cast<std::uint32_t>(event.type));
    body.add_uint64(event::track, event.track);
    if (event.type == EventType::begin || event.type == EventType::instant) {
        add_name(body, event);
    }
    add_annotations(body, event::annotation, event.attributes, true);
    for (const std::uint64_t flow : event.flows) {
        body.add_fixed64(event::flows, flow);
    }
    for (const std::uint64_t flow : event.ending_flows) {
        body.add_fixed64(event::ending_flows, flow);
    }
    if (const auto* integer = std::get_if<std::int64_t>(&event.value)) {
        body.add_int64(event::integer, *integer);
    } else if (const auto* real = std::get_if<double>(&event.value)) {
        body.add_double(event::real, *real);
    }

    // Texts are defined in the order of the file, and events before this one's turn may need them.
    if (!new_texts_.empty() && event.turn != 0) {
        pbf_writer(packet_).add_uint32(packet::flags, packet::needs_state);
        pbf_writer(packet_).add_message(packet::interned_data, std::exchange(new_texts_, ""));
        write_packet();
    }
    pbf_writer message(packet_);
    message.add_uint64(packet::timestamp, trace::distance(origin_, event.time));
    message.add_uint32(packet::flags, packet::needs_state);
    if (!new_texts_.empty()) {
        message.add_message(packet::interned_data, new_texts_);
    }
    message.add_message(packet::track_event, body_);
    write_packet(event.turn);
}

void Packets::write_packet(std::uint64_t turn) {
    pbf_writer(packet_).add_uint32(packet::sequence, 1);
    framed_.clear();
    pbf_writer(framed_).add_message(1, packet_);
    if (turn == 0) {
        output_->write(as_bytes(framed_));
    } else {
        deferred_.add(turn, as_bytes(framed_));
    }
    packet_.clear();
}

void Packets::write_deferred() {
    for (framed_.clear(); deferred_.take(framed_); framed_.clear()) {
        output_->write(as_bytes(framed_));
    }
}

}  // namespace muster::formats::perfetto
