#include <muster/formats/trace/mpe/clog2/sink.hpp>

#include <muster/formats/trace/mpe/clog2/built_in.hpp>
#include <muster/formats/trace/mpe/clog2/cargo.hpp>
#include <muster/formats/trace/mpe/clog2/communicator_table.hpp>
#include <muster/formats/trace/mpe/clog2/constants.hpp>
#include <muster/formats/trace/mpe/pairing_check.hpp>
#include <muster/formats/trace/mpe/writing.hpp>

namespace muster::formats::clog2 {
namespace {

using trace::Kind;

// The first id of each of MPE's own states and point events, by name and by whether it is a state.
std::map<std::pair<std::string, bool>, std::int32_t> built_in_ids() {
    std::map<std::pair<std::string, bool>, std::int32_t> ids;
    for (std::int32_t event = -10; event < first_user_event; ++event) {
        if (const std::optional<EventType> type = built_in_type(event)) {
            ids.try_emplace({type->name->text, type->kind != Kind::instant}, event);
        }
    }
    return ids;
}

class Clog2Sink : public trace::Sink {
public:
    Clog2Sink(const Context& context, const trace::Definitions& definitions, OutputFile& output)
        : definitions_(&definitions),
          omissions_(context, output.name(), "CLOG2"),
          pairing_(context, omissions_),
          blocks_(context, output),
          communicators_(context, definitions, blocks_, omissions_),
          names_(definitions.names.size()) {}

    Commit prepare(trace::SlicePointer slice) override {
        return in_time_order(std::move(slice), [this](const Occurrence& event) { write(event); });
    }

    void finish() override {
        pairing_.finish();
        start();
        communicators_.finish(seconds_);
        define_the_rest();
        blocks_.finish({.world_size = communicators_.world_size(),
                        .threads = threads_,
                        .user_states = user_states_,
                        .user_points = next_point_ - first_user_point},
                       communicators_.table());
        omissions_.report();
    }

private:
    struct KnownName {
        /// Of the enter. The leave has the next.
        std::optional<std::int32_t> state;
        std::optional<std::int32_t> point;
        std::optional<CargoLayout> layout;
    };

    void start() {
        if (!std::exchange(has_started_, true)) {
            communicators_.start(seconds_);
            write_constants(*definitions_, blocks_, seconds_);
        }
    }

    // Nothing says whether a name without events was a state's, so it becomes one, unless MPE has it for a point event.
    void define_the_rest() {
        for (trace::NameId id = 1; id < names_.size(); ++id) {
            const std::string& text = definitions_->names[id].text;
            if (names_[id].state || names_[id].point || text == source_location_name) {
                continue;
            }
            if (mpe::fitted(text, name_size) == text) {
                id_of({.name = id, .detail = trace::Slice::no_detail}, !built_in_.contains({text, false}));
            } else {
                omissions_.drop("names of more than 31 bytes that no event has");
            }
        }
    }

    void write(const Occurrence& event) {
        if (event.kind > Kind::collective) {
            leave_out(omissions_, event);
            return;
        }
        if (event.location.thread >= INT32_MAX) {
            alter(omissions_, {.what = "events of threads whose number needs 32 bits"}, event);
            return;
        }
        seconds_ = mpe::seconds_of(event, omissions_);
        start();
        communicators_.join_world(event.location.rank, seconds_);
        threads_ = std::max(threads_, std::int64_t{event.location.thread} + 1);
        if (!is_communication(event.kind)) {
            write_numbered(event);
            return;
        }
        is_message(event.kind) ? write_message(event) : write_collective(event);
        omissions_.drop("the attributes of messages and collectives", event.attributes.empty() ? 0 : 1);
    }

    NewRecord add(Type type, const Occurrence& event, Address own) {
        return blocks_.add(type, seconds_, own.comm, own.rank, static_cast<std::int32_t>(event.location.thread));
    }
    NewRecord add(Type type, const Occurrence& event) { return add(type, event, {world_id, event.location.rank}); }

    void write_numbered(const Occurrence& event) {
        if (event.kind == Kind::instant && definitions_->names[event.name].text == source_location_name &&
            write_source_location(event)) {
            return;
        }
        const std::int32_t id = id_of(event, event.kind != Kind::instant) + (event.kind == Kind::leave ? 1 : 0);
        if (event.attributes.empty()) {
            add(Type::bare, event).numbers({id});
            return;
        }
        const std::optional<Address> own =
            communicators_.address(text_attribute(event.attributes, communicator_key), event.location.rank, seconds_);
        const CargoLayout::Encoded encoded = names_[event.name].layout->encode(event.attributes, cargo_);
        omissions_.drop("attributes that fit no cargo", encoded.left_out - (own ? 1 : 0));
        const NewRecord record = add(encoded.kept > 0 ? Type::cargo : Type::bare, event,
                                     own.value_or(Address{world_id, event.location.rank}));
        record.numbers({id});
        if (encoded.kept > 0) {
            std::ranges::copy(cargo_, record.at(32));
        }
    }

    // False unless the attributes are those of such a record. Its body is laid out like cargo, but for the file's name.
    bool write_source_location(const Occurrence& event) {
        static const CargoLayout numbers("id=%d line=%d");
        const CargoLayout::Encoded encoded = numbers.encode(event.attributes, cargo_);
        const std::string_view file = text_attribute(event.attributes, "file");
        if (encoded.kept != 2 || encoded.left_out != 1 || file.empty() || mpe::fitted(file, format_size) != file) {
            return false;
        }
        const NewRecord record = add(Type::source_location, event);
        std::copy_n(cargo_.begin(), 8, record.at(header_size));
        std::ranges::copy(file, record.at(32));
        return true;
    }

    void write_message(const Occurrence& event) {
        const auto [own, peer] = communicators_.address(event, seconds_);
        pairing_.add(event, own.comm == world_id ? 0 : event.detail.communicator);
        omissions_.drop("names of messages", event.name == 0 ? 0 : 1);
        add(Type::message, event, own)
            .numbers({event.kind == Kind::send ? send_event : recv_event, peer.comm, peer.rank, event.detail.tag,
                      mpe::size_of(event, omissions_)});
    }

    void write_collective(const Occurrence& event) {
        const std::int32_t id = id_of(event, true);
        const auto [own, root] = communicators_.address(event, seconds_);
        omissions_.drop("the beginnings of collectives", event.detail.lead == 0 ? 0 : 1);
        const auto operation = static_cast<trace::Operation>(event.detail.variant);
        omissions_.drop("operations that the name of their collective does not tell",
                        operation == trace::operation_of(definitions_->names[event.name].text) ? 0 : 1);
        add(Type::collective, event, own).numbers({id, root.rank, mpe::size_of(event, omissions_)});
    }

    // A name is defined just before its first use.
    std::int32_t id_of(const Occurrence& event, bool is_state) {
        KnownName& known = names_[event.name];
        std::optional<std::int32_t>& id = is_state ? known.state : known.point;
        if (id) [[likely]] {
            return *id;
        }
        const trace::Name& name = definitions_->names[event.name];
        const std::string_view text = mpe::fitted(name.text, name_size);
        if (text != name.text) {
            alter(omissions_, {.what = "names of more than 31 bytes", .remedy = "cut short"}, event);
        }
        const std::string_view layout = name.layout.size() < format_size ? mpe::fitted(name.layout, format_size) : "";
        known.layout.emplace(layout);
        omissions_.drop("long colours and layouts", layout == name.layout && name.colour.size() < colour_size ? 0 : 1);
        const auto built_in = built_in_.extract({name.text, is_state});
        NewRecord record = add(is_state ? Type::state_def : Type::event_def, event);
        if (is_state) {
            id = built_in ? built_in.mapped() : fresh_state_ids();
            record.numbers({built_in ? *id / 2 : first_user_state + user_states_++, *id, *id + 1});
        } else {
            id = built_in ? built_in.mapped() : next_point_++;
            record.numbers({*id});
        }
        std::uint8_t* texts = record.at(is_state ? 40 : 32);
        std::ranges::copy(name.colour.empty() ? mpe::default_colour(event.name) : mpe::fitted(name.colour, colour_size),
                          texts);
        std::ranges::copy(text, texts + colour_size);
        std::ranges::copy(layout, texts + colour_size + name_size);
        return *id;
    }

    // When the states have used up their range, they share that of the point events.
    std::int32_t fresh_state_ids() {
        const std::int32_t id = first_user_event + 2 * user_states_;
        return id < first_user_point ? id : std::exchange(next_point_, next_point_ + 2);
    }

    const trace::Definitions* definitions_;
    Omissions omissions_;
    mpe::PairingCheck pairing_;
    BlockWriter blocks_;
    CommunicatorTable communicators_;
    std::vector<KnownName> names_;
    std::map<std::pair<std::string, bool>, std::int32_t> built_in_ = built_in_ids();
    std::int32_t user_states_ = 0;
    std::int32_t next_point_ = first_user_point;
    std::int64_t threads_ = 1;
    bool has_started_ = false;
    /// Of the event that is being written.
    double seconds_ = 0;
    Bytes cargo_;
};

}  // namespace

std::unique_ptr<trace::Sink> create_sink(const Context& context, const trace::Definitions& definitions,
                                         OutputFile& output) {
    return std::make_unique<Clog2Sink>(context, definitions, output);
}

}  // namespace muster::formats::clog2
