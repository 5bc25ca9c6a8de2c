#include <muster/formats/trace/otf2/module/write/location_writer.hpp>

#include <muster/formats/trace/otf2/module/write/record_forms.hpp>
#include <muster/formats/trace/otf2/module/write/verdicts.hpp>
#include <muster/trace/matching/series.hpp>

namespace muster::formats::otf2 {
namespace {

using trace::Kind;

// For a collective that lacks its request. Its number on its communicator is added.
constexpr std::uint64_t first_collective_request = std::uint64_t{0xFFFD} << 48U;

class LocationWriter {
public:
    LocationWriter(const Draft& draft, const Roster& roster, trace::Rank rank, const Track& track,
                   OTF2_EvtWriter* writer)
        : draft_(draft),
          roster_(roster),
          rank_(rank),
          writer_(writer),
          records_(draft.spool, *track.records),
          collectives_(draft.spool, *track.collectives),
          verdicts_(draft.spool, *track.verdicts),
          written_time_(draft.first),
          next_numbers_(draft.context) {}

    void write_all() {
        find_next_collective();
        next_verdict();
        while (ByteReader* in = records_.more()) {
            record_.get_next(*in);
            fields_ = record_.fields;
            if (is_collective_ahead_ && !began_ && ahead_.begin() < record_.time) {
                begin_collective();
            }
            if (!write_as_its_kind()) {
                write_stand_in();
            }
            written_time_ = record_.time;
        }
    }

private:
    void require(OTF2_ErrorCode code) const {
        if (code != OTF2_SUCCESS) [[unlikely]] {
            check(code, draft_.file, true);
        }
    }

    void attach(Field field) {
        require(OTF2_AttributeList_AddAttribute(list_.get(), field.id, draft_.vocabulary.attributes()[field.id].type,
                                                {.uint64 = field.bits}));
    }
    void mark(Mark mark, std::uint64_t value) { attach({static_cast<OTF2_AttributeRef>(mark), value}); }

    /// Writes the record, with the marks so far and the fields that are left. That empties the list.
    template <class Write, class... Values>
    bool write(Write function, Values... values) {
        for (const Field& field : fields_) {
            attach(field);
        }
        require(function(writer_, list_.get(), draft_.tick(record_.time), values...));
        return true;
    }

    /// Takes the next field if it is an unsigned number with this key, other than `unless`.
    std::optional<std::uint64_t> take(std::string_view key, std::uint64_t unless = undefined) {
        if (fields_.empty()) {
            return std::nullopt;
        }
        const Field field = fields_.front();
        const Vocabulary::Attribute& attribute = draft_.vocabulary.attributes()[field.id];
        if (attribute.key != key || attribute.type != OTF2_TYPE_UINT64 || field.bits == unless) {
            return std::nullopt;
        }
        fields_ = fields_.subspan(1);
        return field.bits;
    }

    /// Writes a record of the sink's own, which is no event of the trace.
    template <class Write>
    void post(Write function, std::uint64_t request) {
        mark(Mark::added, 1);
        require(function(writer_, list_.get(), draft_.tick(record_.time), request));
    }

    bool write_as_its_kind() {
        if (record_.kind == Kind::leave && record_.has_request) {
            post(OTF2_EvtWriter_NonBlockingCollectiveRequest, fields_.front().bits);
        }
        if (record_.form != 0) {
            return write(forms_[record_.form].write, std::span<const std::uint64_t>(record_.values));
        }
        switch (record_.kind) {
            case Kind::enter:
                return write(OTF2_EvtWriter_Enter, record_.name);
            case Kind::leave:
                return write(OTF2_EvtWriter_Leave, record_.name);
            case Kind::send:
            case Kind::recv:
                return write_message();
            case Kind::collective:
                return write_collective();
            default:
                return false;
        }
    }

    void write_stand_in() {
        if (record_.kind != Kind::instant) {
            const trace::Detail& detail = record_.detail;
            mark(Mark::kind, static_cast<std::uint64_t>(record_.kind));
            mark(Mark::number, detail.number);
            const auto mark_from = [&](std::int64_t least, Mark which, std::int64_t value) {
                if (value >= least) {
                    mark(which, static_cast<std::uint64_t>(value));
                }
            };
            mark_from(0, Mark::peer, detail.peer);
            mark_from(0, Mark::tag, detail.tag);
            mark_from(0, Mark::bytes, detail.bytes);
            mark_from(1, Mark::communicator, detail.communicator);
            mark_from(1, Mark::variant, detail.variant);
            if (detail.lead != 0) {
                mark(Mark::lead, detail.lead);
            }
        }
        write(OTF2_EvtWriter_ParameterString, stand_in_parameter, record_.name);
    }

    /// What this rank calls `peer` in the communicator, if both are in it.
    [[nodiscard]] std::optional<std::uint32_t> address(const trace::Detail& detail) const {
        const std::optional<std::uint32_t> place = roster_.address(detail.communicator, rank_, detail.peer);
        return place && draft_.originals.comm_of(detail.communicator).is_global
                   ? roster_.groups()[0].place_of(detail.peer)
                   : place;
    }

    void mark_number() {
        if (std::exchange(next_numbers_.at(trace::Series::of(rank_, record_.kind, record_.detail)),
                          record_.detail.number + 1) != record_.detail.number) {
            mark(Mark::number, record_.detail.number);
        }
    }

    void next_verdict() {
        ByteReader* in = verdicts_.more();
        verdict_ = in == nullptr ? Verdict{.place = UINT64_MAX} : Verdict::get(*in);
    }

    // Posts the receives that this end overtakes, and returns what is to become of the end itself.
    std::optional<Verdict> follow_verdicts() {
        if (const Pairing::PlainChannel* channel = draft_.pairing.channel_of(rank_, record_)) [[likely]] {
            return channel->can_count(record_.kind, record_.detail.number)
                       ? std::nullopt
                       : std::optional(Verdict{.action = Verdict::Action::stand_in});
        }
        while (verdict_.place < record_.place) {
            next_verdict();
        }
        for (; verdict_.place == record_.place && verdict_.action == Verdict::Action::post; next_verdict()) {
            post(OTF2_EvtWriter_MpiIrecvRequest, verdict_.request);
        }
        return verdict_.place == record_.place ? std::optional(verdict_) : std::nullopt;
    }

    bool write_message() {
        const trace::Detail& detail = record_.detail;
        const auto peer = address(detail);
        if (!peer) {
            return false;
        }
        const std::optional<Verdict> verdict = follow_verdicts();
        if (verdict && verdict->action == Verdict::Action::stand_in) {
            return false;
        }
        mark_number();
        if (record_.name != 0) {
            mark(Mark::name, record_.name);
        }
        std::optional<std::uint64_t> request;
        if (verdict && verdict->action == Verdict::Action::complete) {
            mark(Mark::added, 1);
            request = verdict->request;
        } else if (record_.kind == Kind::send || (record_.was_posted && !verdict)) {
            request = take(request_key);
        }
        // Unknown, which is -1, becomes OTF2's "undefined".
        const auto tag = static_cast<std::uint32_t>(detail.tag);
        const auto bytes = static_cast<std::uint64_t>(detail.bytes);
        const bool sends = record_.kind == Kind::send;
        const OTF2_CommRef comm = draft_.originals.comm_of(detail.communicator).id;
        return request
                   ? write(sends ? OTF2_EvtWriter_MpiIsend : OTF2_EvtWriter_MpiIrecv, *peer, comm, tag, bytes, *request)
                   : write(sends ? OTF2_EvtWriter_MpiSend : OTF2_EvtWriter_MpiRecv, *peer, comm, tag, bytes);
    }

    struct Call {
        OTF2_CollectiveOp code;
        std::uint32_t root;
    };

    // Nothing if a collective has to be a stand-in.
    [[nodiscard]] std::optional<Call> call_of(const Record& record) const {
        const trace::Detail& detail = record.detail;
        const auto operation = static_cast<trace::Operation>(detail.variant);
        std::string name = draft_.definitions.names[record.name].text;
        if (record.has_request && starts_collective(name)) {
            // "MPI_Igatherv" is the operation of "MPI_Gatherv".
            constexpr std::size_t at = std::string_view("MPI_").size();
            name.erase(at, 1)[at] &= ~0x20;
        }
        std::size_t code = std::ranges::find(collective_names, name) - collective_names.begin();
        if (code == collective_names.size() || operation_of_code(code) != operation) {
            if (operation == trace::Operation::other) {
                return std::nullopt;
            }
            for (code = 0; operation_of_code(code) != operation; ++code) {
            }
        }
        const bool is_between_groups = roster_.sides_of(detail.communicator).remote.has_value();
        using enum trace::Operation;
        const bool has_root =
            operation == broadcast || operation == scatter || operation == gather || operation == reduce;
        const std::uint32_t no_peer =
            is_between_groups && has_root ? OTF2_COLLECTIVE_ROOT_THIS_GROUP : OTF2_COLLECTIVE_ROOT_NONE;
        const std::optional<std::uint32_t> root = detail.peer == trace::unknown ? no_peer
                                                  : detail.peer == rank_ && is_between_groups
                                                      ? OTF2_COLLECTIVE_ROOT_SELF
                                                      : address(detail);
        if (!root || !draft_.pairing.can_count(detail)) {
            return std::nullopt;
        }
        return Call{static_cast<OTF2_CollectiveOp>(code), *root};
    }

    void find_next_collective() {
        began_.reset();
        is_collective_ahead_ = false;
        for (ByteReader* in = nullptr; !is_collective_ahead_ && (in = collectives_.more()) != nullptr;) {
            ahead_.get_next(*in);
            is_collective_ahead_ = call_of(ahead_).has_value();
        }
    }

    void begin_collective() {
        began_ = std::max(ahead_.begin(), written_time_);
        require(OTF2_EvtWriter_MpiCollectiveBegin(writer_, nullptr, draft_.tick(*began_)));
    }

    bool write_collective() {
        const trace::Detail& detail = record_.detail;
        const std::optional<Call> call = call_of(record_);
        if (!call) {
            return false;
        }
        const std::span<const Field> all_fields = fields_;
        const auto size = static_cast<std::uint64_t>(detail.bytes);
        const std::uint64_t sent = detail.bytes < 0 ? size : take(sent_key, size).value_or(size);
        const std::uint64_t received = take(received_key, size).value_or(size);
        const std::optional<std::uint64_t> own_request = record_.has_request ? take(request_key) : std::nullopt;
        const std::uint64_t request = own_request.value_or(first_collective_request + detail.number);
        if (record_.has_request && !(record_.was_posted && own_request)) {
            post(OTF2_EvtWriter_NonBlockingCollectiveRequest, request);
        } else if (!record_.has_request && !began_) {
            begin_collective();
        }
        if (record_.has_request && !own_request) {
            // The reader then takes none of the record's fields for attributes.
            mark(Mark::added, 1);
            fields_ = all_fields;
        }
        mark_number();
        if (const trace::Name& name = draft_.definitions.names[record_.name];
            name.text != collective_names[call->code] || !name.category.empty()) {
            mark(Mark::name, record_.name);
        }
        if (record_.has_request || trace::distance(began_.value_or(0), record_.time) != detail.lead) {
            mark(Mark::lead, detail.lead);
        }
        if (sent != size) {
            mark(Mark::bytes, size);
        }
        const OTF2_CommRef comm = draft_.originals.comm_of(detail.communicator).id;
        if (record_.has_request) {
            return write(OTF2_EvtWriter_NonBlockingCollectiveComplete, call->code, comm, call->root, sent, received,
                         request);
        }
        write(OTF2_EvtWriter_MpiCollectiveEnd, call->code, comm, call->root, sent, received);
        find_next_collective();
        return true;
    }

    const Draft& draft_;
    const Roster& roster_;
    const std::vector<RecordForm>& forms_ = record_forms();
    trace::Rank rank_;
    OTF2_EvtWriter* writer_;
    Owned<OTF2_AttributeList, OTF2_AttributeList_Delete> list_{OTF2_AttributeList_New()};
    Spool::Cursor records_;
    Spool::Cursor collectives_;
    Spool::Cursor verdicts_;
    trace::Time written_time_;

    Record record_;
    /// Those of its fields that have not become part of the record itself.
    std::span<const Field> fields_;
    trace::SeriesCounters next_numbers_;
    /// The first that has not been passed.
    Verdict verdict_;

    /// The next blocking collective, and when its beginning was written.
    Record ahead_;
    bool is_collective_ahead_ = false;
    std::optional<trace::Time> began_;
};

}  // namespace

void write_location(const Draft& draft, const Roster& roster, trace::Location location, const Track& track,
                    OTF2_EvtWriter* writer) {
    LocationWriter(draft, roster, location.rank, track, writer).write_all();
}

}  // namespace muster::formats::otf2
