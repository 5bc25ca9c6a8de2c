#include <muster/formats/trace/chrome/write/entry_writer.hpp>

#include <muster/base/text/escape.hpp>
#include <muster/formats/trace/chrome/common/description.hpp>
#include <muster/formats/trace/chrome/common/roles.hpp>
#include <muster/trace/attributes.hpp>

#include <fmt/core.h>

#include <set>

namespace muster::formats::chrome {
namespace {

using trace::Kind;
using viewer::Tracks;
using Form = viewer::Cue::Form;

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

// As a viewer joins the arguments of a begin and an end.
trace::Attributes joined(ByteView of_enter, ByteView of_leave) {
    std::set<std::string_view> keys;
    for (trace::AttributeReader reader(of_leave); reader.next();) {
        keys.insert(reader.key());
    }
    trace::Attributes all;
    for (trace::AttributeReader reader(of_enter); reader.next();) {
        if (!keys.contains(reader.key())) {
            all.add(reader.key(), reader.value());
        }
    }
    for (trace::AttributeReader reader(of_leave); reader.next();) {
        all.add(reader.key(), reader.value());
    }
    return all;
}

}  // namespace

// Writes the entries of one event. Each comes after a comma, since the metadata is before them all.
class EntryWriter::Line {
public:
    Line(const EntryWriter& writer, std::string& out, const Tracks::OfLocation& tracks, const viewer::Sheet& sheet,
         std::uint32_t at)
        : writer_(&writer),
          out_(&out),
          tracks_(&tracks),
          event_(&sheet.slice->events[at]),
          detail_(&sheet.slice->detail(*event_)),
          attributes_(sheet.slice->attributes(*event_)),
          cue_(&sheet.cues[at]),
          extra_(&sheet.extra(at)) {}

    void write() {
        switch (event_->kind()) {
            case Kind::enter:
                return write_state();
            case Kind::leave:
                if (cue_->form == Form::alone) {
                    begin('i').name().text(R"(,"s":"t","muster":"leave")").end_with("args");
                }
                return;
            case Kind::instant:
                // Viewers take no flow from the fields of an "i".
                if (extra_->flow) {
                    return begin('X').name().text(R"(,"dur":0,"muster":"instant")").folded_flow().end_with("args");
                }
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

    Line& microseconds(std::uint64_t nanoseconds) {
        number(nanoseconds / 1000);
        if (const std::uint64_t rest = nanoseconds % 1000; rest != 0) {
            const auto digit = [](std::uint64_t value) { return static_cast<char>('0' + value % 10); };
            const std::array decimals{'.', digit(rest / 100), digit(rest / 10), digit(rest)};
            text({decimals.data(), decimals.size()});
        }
        return *this;
    }

    Line& begin(char phase) { return begin(phase, event_->time); }
    Line& begin(char phase, trace::Time time) {
        text(",\n{\"ph\":\"").text({&phase, 1}).text(R"(","pid":)").number(tracks_->pid);
        text(R"(,"tid":)").number(tracks_->tid + cue_->track);
        return text(R"(,"ts":)").microseconds(trace::distance(writer_->base_, time));
    }

    Line& object(std::string_view key, ByteView attributes) {
        if (!attributes.empty()) {
            text(",\"").text(key).text("\":");
            JsonWriter json(*out_);
            trace::write_attributes(json, attributes);
        }
        return *this;
    }

    // Closes an object, with the attributes under `key` if there are any.
    void end_with(std::string_view key) { object(key, attributes_).text("}"); }

    // Such a flow stays with its slice, whatever else starts at that time.
    Line& bind(std::uint64_t id, trace::FlowPhase phase) {
        *out_ += fmt::format(R"(,"bind_id":"{:#x}")", id);
        text(phase == trace::FlowPhase::start ? "" : R"(,"flow_in":true)");
        return text(phase == trace::FlowPhase::end ? "" : R"(,"flow_out":true)");
    }

    Line& folded_flow() {
        if (const auto& flow = extra_->flow) {
            bind(flow->id ^ bind_id_mask, flow->phase)
                .if_known(R"(,"tie":)", flow->tie == 0 ? -1 : std::int64_t{flow->tie});
        }
        return *this;
    }

    void write_state() {
        if (cue_->form == Form::open) {
            return begin('B').name().text(R"(,"muster":"enter")").folded_flow().end_with("args");
        }
        // Perfetto puts each "X" before a "B" of the same time, and would end the state with its own child.
        const bool is_open = cue_->form == Form::open_at_tie;
        begin('X').text(R"(,"dur":)");
        microseconds(trace::distance(event_->time, is_open ? writer_->plan_->extent().last : cue_->until));
        name().text(R"(,"muster":)");
        (is_open ? text(R"("enter")") : number(cue_->link)).folded_flow();
        if (extra_->leave_attributes.size == 0) {
            return end_with("args");
        }
        const Bytes of_leave = writer_->plan_->leave_attributes(*extra_);
        object("args", joined(attributes_, of_leave)).object("leave", of_leave).end_with("enter");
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

    // The slice is named for its kind, and the event's own name goes among the arguments.
    Line& kind_as_name() {
        const std::string& category = writer_->definitions_->names[event_->name].category;
        text(R"(,"name":")").text(trace::kind_names[static_cast<std::size_t>(event_->kind())]).text("\"");
        if (!category.empty()) {
            append_json_string(*text(R"(,"cat":)").out_, category);
        }
        return *this;
    }

    Line& name_as_argument() {
        if (const std::string& own = writer_->definitions_->names[event_->name].text; !own.empty()) {
            append_json_string(*text(R"(,"name":)").out_, own);
        }
        return *this;
    }

    // An arrow needs a slice at each end.
    void write_message() {
        const bool sends = event_->kind() == Kind::send;
        begin('X').text(R"(,"dur":0)").kind_as_name().text(sends ? R"(,"muster":"send")" : R"(,"muster":"recv")");
        if (const auto key = trace::MessageKey::of(tracks_->info.location.rank, event_->kind(), *detail_);
            key.can_match()) {
            bind(writer_->plan_->arrows().id_of(key), sends ? trace::FlowPhase::start : trace::FlowPhase::end);
        }
        text(R"(,"args":{"seq":)").number(detail_->number);
        if_known(R"(,"peer":)", detail_->peer).if_known(R"(,"tag":)", detail_->tag);
        name_as_argument().end_communication();
    }

    void write_collective() {
        const bool is_renamed = writer_->plan_->names_a_state(event_->name);
        begin('i');
        (is_renamed ? kind_as_name() : name()).text(R"(,"s":"t","muster":"collective")");
        text(R"(,"args":{"seq":)").number(detail_->number);
        text(R"(,"op":")").text(trace::operation_names[detail_->variant]);
        text(R"(","duration_ns":)").number(detail_->lead).if_known(R"(,"root":)", detail_->peer);
        (is_renamed ? name_as_argument() : *this).end_communication();
    }

    // Viewers keep counters by process, and take each argument for a series.
    void write_counter() {
        begin('C').name();
        if (cue_->form == Form::shared) {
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
        if (cue_->form == Form::folded) {
            return;
        }
        if (cue_->form == Form::alone) {
            begin('X').name().text(R"(,"dur":0,"muster":"arrow"})");
        }
        // Perfetto ties a flow to the "X" that began last, even if that is over. An "E" makes it look at the time.
        if (cue_->form == Form::covered) {
            begin('E', cue_->until).text(R"(,"name":"muster: before a flow","cat":"muster","muster":"arrow"})");
        }
        const char phase = flow_phases[detail_->variant];
        // Viewers tie flows by their category too, so there is always one.
        const bool has_category = !writer_->definitions_->names[event_->name].category.empty();
        begin(phase).name().text(has_category ? "" : R"(,"cat":"")");
        text(phase == 'f' && !binds_to_next(attributes_) ? R"(,"bp":"e")" : "");
        flow_id(detail_->number).text(R"(,"muster":"flow")").end_with("args");
    }

    const EntryWriter* writer_;
    std::string* out_;
    const Tracks::OfLocation* tracks_;
    const trace::Event* event_;
    const trace::Detail* detail_;
    ByteView attributes_;
    const viewer::Cue* cue_;
    const viewer::Extra* extra_;
};

EntryWriter::EntryWriter(const trace::Definitions& definitions, const viewer::Plan& plan, trace::Time base)
    : definitions_(&definitions), plan_(&plan), base_(base) {
    for (const trace::Name& name : definitions.names) {
        append_json_string(names_ += R"(,"name":)", name.text);
        if (!name.category.empty()) {
            append_json_string(names_ += R"(,"cat":)", name.category);
        }
        name_starts_.push_back(names_.size());
    }
}

std::string EntryWriter::head() const {
    const auto& locations = plan_->locations();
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
    write_description(json.end_object().key("muster"), *definitions_, plan_->used_names());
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

std::size_t EntryWriter::size_of(const viewer::Sheet& sheet, std::uint32_t at) const {
    const trace::Event& event = sheet.slice->events[at];
    if (event.kind() == Kind::leave && sheet.cues[at].form == Form::plain) {
        return 0;
    }
    return (is_message(event.kind()) ? 200 : 80) + fields_of(event.name).size() +
           2 * sheet.slice->attributes(event).size() + 4 * sheet.extra(at).leave_attributes.size;
}

EntryWriter::Texts EntryWriter::entries(const viewer::Sheet& sheet, std::uint32_t first, std::uint32_t end) const {
    Texts texts;
    for (const trace::Run* run = std::ranges::upper_bound(sheet.slice->runs, first, {}, &trace::Run::end); first < end;
         ++run) {
        const Tracks::OfLocation& tracks = plan_->locations().at(run->location);
        for (; first < std::min(end, run->end); ++first) {
            const std::uint64_t turn = sheet.cues[first].turn;
            if (turn != 0 && (texts.deferred.empty() || texts.deferred.back().first != turn)) {
                texts.deferred.emplace_back(turn, "");
            }
            Line(*this, turn == 0 ? texts.at_once : texts.deferred.back().second, tracks, sheet, first).write();
        }
    }
    return texts;
}

}  // namespace muster::formats::chrome
