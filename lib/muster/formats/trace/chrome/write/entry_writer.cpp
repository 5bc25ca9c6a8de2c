#include <muster/formats/trace/chrome/write/entry_writer.hpp>

#include <muster/base/text/escape.hpp>
#include <muster/container/checksum.hpp>
#include <muster/formats/trace/chrome/common/description.hpp>
#include <muster/formats/trace/chrome/common/roles.hpp>
#include <muster/trace/attributes.hpp>
#include <muster/trace/matching/message_matcher.hpp>

#include <fmt/core.h>

namespace muster::formats::chrome {
namespace {

using trace::Kind;

JsonWriter begin_metadata(std::string& out, std::string_view name, std::uint32_t pid, std::uint32_t tid,
                          std::string_view own_role = {}) {
    out += out.ends_with('[') ? "\n" : ",\n";
    JsonWriter json(out);
    json.begin_object().key("ph").string("M").key("name").string(name).key("pid").number(pid).key("tid").number(tid);
    if (!own_role.empty()) {
        json.key("muster").string(own_role);
    }
    return json.key("args").begin_object();
}

void write_process(std::string& out, const Tracks::OfLocation& first) {
    const std::string name = fmt::format("rank {}", first.info.location.rank);
    begin_metadata(out, "process_name", first.pid, first.tid).key("name").string(name).end_object().end_object();
    JsonWriter order = begin_metadata(out, "process_sort_index", first.pid, first.tid);
    order.key("sort_index").number(first.pid).end_object().end_object();
    if (!first.info.host.empty()) {
        JsonWriter labels = begin_metadata(out, "process_labels", first.pid, first.tid);
        labels.key("labels").string(first.info.host).end_object().end_object();
    }
}

void write_threads(std::string& out, const Tracks::OfLocation& tracks) {
    const trace::LocationInfo& info = tracks.info;
    const std::string name = info.name.empty() ? fmt::format("thread {}", info.location.thread) : info.name;
    for (std::uint32_t side = 0; side <= tracks.sides.size(); ++side) {
        const std::uint32_t tid = tracks.tid + side;
        JsonWriter json = begin_metadata(out, "thread_name", tracks.pid, tid, role::location);
        json.key("name").string(side == 0 ? name : fmt::format("{} (overlap {})", name, side));
        json.key("rank").number(info.location.rank).key("thread").number(info.location.thread);
        json.key("location").string(info.name).key("host").string(info.host).end_object().end_object();
        begin_metadata(out, "thread_sort_index", tracks.pid, tid)
            .key("sort_index")
            .number(tid)
            .end_object()
            .end_object();
    }
}

}  // namespace

// Writes the entries of one event. Each comes after a comma, since the metadata is before them all.
class EntryWriter::Line {
public:
    Line(const EntryWriter& writer, std::string& out, const Tracks::OfLocation& tracks, const trace::Slice& slice,
         const trace::Event& event, std::uint32_t mark)
        : writer_(&writer),
          out_(&out),
          tracks_(&tracks),
          event_(&event),
          detail_(&slice.detail(event)),
          attributes_(slice.attributes(event)),
          mark_(mark) {}

    void write() {
        switch (event_->kind()) {
            case Kind::enter:
                return begin('B').name().end_with("args");
            case Kind::leave:
                if (mark_ == Mark::alone) {
                    return begin('i').name().text(R"(,"s":"t","muster":"leave")").end_with("args");
                }
                return (mark_ == 0 ? begin('E') : begin('E').name()).end_with("args");
            case Kind::instant:
                return begin('i').name().text(R"(,"s":"t")").end_with("args");
            case Kind::send:
            case Kind::recv:
                return write_message();
            case Kind::collective:
                return write_collective();
            case Kind::counter:
                return write_counter();
            case Kind::flow:
                return write_flow();
        }
    }

private:
    Line& text(std::string_view text) {
        *out_ += text;
        return *this;
    }
    template <class Number>
    Line& number(Number value) {
        append_number(*out_, value);
        return *this;
    }
    Line& if_known(std::string_view key, std::int64_t value) { return value < 0 ? *this : text(key).number(value); }
    Line& name() { return text(writer_->fields_of(event_->name)); }

    Line& begin(char phase) {
        text(",\n{\"ph\":\"").text({&phase, 1}).text(R"(","pid":)").number(tracks_->pid);
        text(R"(,"tid":)").number(tracks_->tid + (mark_ == Mark::alone ? 0 : mark_));
        const std::uint64_t time = trace::distance(writer_->base_, event_->time);
        text(R"(,"ts":)").number(time / 1000);
        if (const std::uint64_t rest = time % 1000; rest != 0) {
            const auto digit = [](std::uint64_t value) { return static_cast<char>('0' + value % 10); };
            const std::array decimals{'.', digit(rest / 100), digit(rest / 10), digit(rest)};
            text({decimals.data(), decimals.size()});
        }
        return *this;
    }

    // Closes an object, with the attributes under `key` if there are any.
    void end_with(std::string_view key) {
        if (!attributes_.empty()) {
            text(",\"").text(key).text("\":");
            JsonWriter json(*out_);
            trace::write_attributes(json, attributes_);
        }
        text("}");
    }

    // Viewers read numbers through a double, and strings as hexadecimal.
    Line& flow_id(std::uint64_t id) {
        text(R"(,"id":)");
        return id >> 53U == 0 ? number(id) : text(fmt::format("\"{:#x}\"", id));
    }

    void end_communication() {
        if_known(R"(,"bytes":)", detail_->bytes);
        if (detail_->communicator != 0) {
            text(R"(,"comm":)");
            append_json_string(*out_, writer_->definitions_->communicators[detail_->communicator].key);
        }
        end_with("attrs");
        text("}");
    }

    // An arrow needs a slice at each end.
    void write_message() {
        const std::string_view kind = trace::kind_names[static_cast<std::size_t>(event_->kind())];
        const trace::Name& own = writer_->definitions_->names[event_->name];
        begin('X').text(R"(,"dur":0,"name":")").text(kind).text(R"(","muster":")").text(kind).text("\"");
        if (!own.category.empty()) {
            append_json_string(*text(R"(,"cat":)").out_, own.category);
        }
        text(R"(,"args":{"seq":)").number(detail_->number);
        if_known(R"(,"peer":)", detail_->peer).if_known(R"(,"tag":)", detail_->tag);
        if (!own.text.empty()) {
            append_json_string(*text(R"(,"name":)").out_, own.text);
        }
        end_communication();

        const auto key = trace::MessageKey::of(tracks_->info.location.rank, event_->kind(), *detail_);
        if (key.can_match()) {
            const std::array<std::int64_t, 5> parts{
                key.sender, key.receiver, key.tag, static_cast<std::int64_t>(writer_->communicators_[key.communicator]),
                static_cast<std::int64_t>(key.sequence)};
            const bool sends = event_->kind() == Kind::send;
            begin(sends ? 's' : 'f').text(sends ? "" : R"(,"bp":"e")");
            flow_id(container::checksum({reinterpret_cast<const std::uint8_t*>(parts.data()), sizeof parts}));
            text(R"(,"name":"message","cat":"message","muster":"arrow"})");
        }
    }

    void write_collective() {
        begin('i').name().text(R"(,"s":"t","muster":"collective","args":{"seq":)").number(detail_->number);
        text(R"(,"op":")")
            .text(trace::operation_names[detail_->variant])
            .text(R"(","duration_ns":)")
            .number(detail_->lead);
        if_known(R"(,"root":)", detail_->peer).end_communication();
    }

    // Viewers keep counters by process, and take each argument for a series.
    void write_counter() {
        begin('C').name();
        if (tracks_->info.location.thread != 0) {
            text(R"(,"id":")").number(tracks_->info.location.thread).text("\"");
        }
        text(R"(,"muster":")").text(role::counters[detail_->variant]).text(R"(","args":{"value":)");
        const auto type = static_cast<trace::CounterType>(detail_->variant);
        if (type == trace::CounterType::float64) {
            JsonWriter(*out_).number(std::bit_cast<double>(detail_->number));
        } else if (type == trace::CounterType::int64) {
            number(static_cast<std::int64_t>(detail_->number));
        } else {
            number(detail_->number);
        }
        text("}").end_with("attrs");
    }

    void write_flow() {
        if (mark_ == Mark::alone && !binds_to_next(attributes_)) {
            begin('X').name().text(R"(,"dur":0,"muster":"arrow"})");
        }
        const char phase = flow_phases[detail_->variant];
        // Viewers tie flows by their category too, so there is always one.
        const bool has_category = !writer_->definitions_->names[event_->name].category.empty();
        begin(phase)
            .name()
            .text(has_category ? "" : R"(,"cat":"")")
            .text(phase == 'f' && !binds_to_next(attributes_) ? R"(,"bp":"e")" : "");
        flow_id(detail_->number).end_with("args");
    }

    const EntryWriter* writer_;
    std::string* out_;
    const Tracks::OfLocation* tracks_;
    const trace::Event* event_;
    const trace::Detail* detail_;
    ByteView attributes_;
    std::uint32_t mark_;
};

EntryWriter::EntryWriter(const trace::Definitions& definitions, const Tracks& tracks, trace::Time base)
    : definitions_(&definitions), tracks_(&tracks), base_(base) {
    for (const trace::Name& name : definitions.names) {
        append_json_string(names_ += R"(,"name":)", name.text);
        if (!name.category.empty()) {
            append_json_string(names_ += R"(,"cat":)", name.category);
        }
        name_starts_.push_back(names_.size());
    }
    for (const trace::Communicator& communicator : definitions.communicators) {
        communicators_.push_back(container::checksum(as_bytes(communicator.key)));
    }
}

std::string EntryWriter::head() const {
    const auto& locations = tracks_->locations();
    std::string out;
    JsonWriter json(out);
    json.begin_object().key("displayTimeUnit").string("ns").key("baseTimeNanoseconds").number(base_);
    json.key("distributedInfo").begin_object();
    if (!locations.empty() && locations.begin()->first.rank == locations.rbegin()->first.rank) {
        json.key("rank").number(locations.begin()->first.rank);
    }
    if (definitions_->job_size > 0) {
        json.key("world_size").number(definitions_->job_size);
    }
    write_description(json.end_object().key("muster"), *definitions_, tracks_->used_names());
    json.key("traceEvents").begin_array();
    std::uint32_t pid = 0;
    for (const auto& [location, tracks] : locations) {
        if (std::exchange(pid, tracks.pid) != tracks.pid) {
            write_process(out, tracks);
        }
        write_threads(out, tracks);
    }
    return out;
}

std::size_t EntryWriter::size_of(const trace::Slice& slice, const trace::Event& event) const {
    return (is_message(event.kind()) ? 300 : 60) + fields_of(event.name).size() + 2 * slice.attributes(event).size();
}

std::string EntryWriter::entries(const trace::Slice& slice, std::span<const std::uint32_t> marks, std::uint32_t first,
                                 std::uint32_t end) const {
    std::string out;
    for (const trace::Run* run = std::ranges::upper_bound(slice.runs, first, {}, &trace::Run::end); first < end;
         ++run) {
        const Tracks::OfLocation& tracks = tracks_->locations().at(run->location);
        for (; first < std::min(end, run->end); ++first) {
            Line(*this, out, tracks, slice, slice.events[first], marks[first]).write();
        }
    }
    return out;
}

}  // namespace muster::formats::chrome
