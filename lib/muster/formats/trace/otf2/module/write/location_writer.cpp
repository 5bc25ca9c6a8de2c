#include <muster/formats/trace/otf2/module/write/location_writer.hpp>

#include <muster/formats/trace/otf2/module/write/verdicts.hpp>
#include <muster/trace/matching/series.hpp>

namespace muster::formats::otf2 {
namespace {

using trace::Kind;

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

    /// Takes the next field if it has this key and type, and its value is not `unless`.
    std::optional<std::uint64_t> take(std::string_view key, OTF2_Type type,
                                      std::optional<std::uint64_t> unless = OTF2_UNDEFINED_UINT64) {
        if (fields_.empty()) {
            return std::nullopt;
        }
        const Field field = fields_.front();
        const Vocabulary::Attribute& attribute = draft_.vocabulary.attributes()[field.id];
        if (attribute.key != key || attribute.type != type || attribute.is_json || field.bits == unless) {
            return std::nullopt;
        }
        fields_ = fields_.subspan(1);
        return field.bits;
    }
    std::uint64_t take_number(std::string_view key) {
        return take(key, OTF2_TYPE_UINT64).value_or(OTF2_UNDEFINED_UINT64);
    }

    bool write_as_its_kind() {
        switch (record_.kind) {
            case Kind::enter:
                return write(OTF2_EvtWriter_Enter, record_.name);
            case Kind::leave:
                return write(OTF2_EvtWriter_Leave, record_.name);
            case Kind::instant:
                return write_instant();
            case Kind::send:
            case Kind::recv:
                return write_message();
            case Kind::collective:
                return write_collective();
            case Kind::counter: {
                const OTF2_Type type = type_of_counter(record_.detail);
                const OTF2_MetricValue value{.unsigned_int = record_.detail.number};
                return write(OTF2_EvtWriter_Metric, draft_.vocabulary.metrics().at({record_.name, type}),
                             std::uint8_t{1}, &type, &value);
            }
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

    bool write_instant() {
        switch (draft_.origins[record_.name]) {
            case Origin::parameter:
                return write_parameter();
            case Origin::receive_posted:
                return write(OTF2_EvtWriter_MpiIrecvRequest, take_number(request_key));
            case Origin::collective_posted:
                return write(OTF2_EvtWriter_NonBlockingCollectiveRequest, take_number(request_key));
            case Origin::send_completed:
                return write(OTF2_EvtWriter_MpiIsendComplete, take_number(request_key));
            case Origin::request_tested:
                return write(OTF2_EvtWriter_MpiRequestTest, take_number(request_key));
            case Origin::request_cancelled:
                return write(OTF2_EvtWriter_MpiRequestCancelled, take_number(request_key));
            case Origin::thread_begin:
                return write(OTF2_EvtWriter_ThreadBegin, OTF2_UNDEFINED_COMM, take_number("sequenceCount"));
            case Origin::thread_end:
                return write(OTF2_EvtWriter_ThreadEnd, OTF2_UNDEFINED_COMM, take_number("sequenceCount"));
            case Origin::program_begin:
                return write_program_begin();
            case Origin::program_end: {
                constexpr auto undefined = static_cast<std::uint64_t>(OTF2_UNDEFINED_INT64);
                return write(
                    OTF2_EvtWriter_ProgramEnd,
                    static_cast<std::int64_t>(take("exitStatus", OTF2_TYPE_INT64, undefined).value_or(undefined)));
            }
            default:
                return false;
        }
    }

    bool write_program_begin() {
        const auto program =
            static_cast<OTF2_StringRef>(take("program", OTF2_TYPE_STRING).value_or(OTF2_UNDEFINED_STRING));
        std::vector<OTF2_StringRef> arguments;
        while (const auto argument = take(fmt::format("argument{}", arguments.size() + 1), OTF2_TYPE_STRING)) {
            arguments.push_back(static_cast<OTF2_StringRef>(*argument));
        }
        return write(OTF2_EvtWriter_ProgramBegin, program, static_cast<std::uint32_t>(arguments.size()),
                     arguments.data());
    }

    bool write_parameter() {
        const auto id = [&](OTF2_Type type) { return draft_.vocabulary.parameters().at({record_.name, type}); };
        if (const auto value = take("value", OTF2_TYPE_STRING)) {
            return write(OTF2_EvtWriter_ParameterString, id(OTF2_TYPE_STRING), static_cast<OTF2_StringRef>(*value));
        }
        if (const auto value = take("value", OTF2_TYPE_INT64, std::nullopt)) {
            return write(OTF2_EvtWriter_ParameterInt, id(OTF2_TYPE_INT64), static_cast<std::int64_t>(*value));
        }
        const auto value = take("value", OTF2_TYPE_UINT64, std::nullopt);
        return value && write(OTF2_EvtWriter_ParameterUnsignedInt, id(OTF2_TYPE_UINT64), *value);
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
            mark(Mark::added, 1);
            require(OTF2_EvtWriter_MpiIrecvRequest(writer_, list_.get(), draft_.tick(record_.time), verdict_.request));
        }
        return verdict_.place == record_.place ? std::optional(verdict_) : std::nullopt;
    }

    bool write_message() {
        const trace::Detail& detail = record_.detail;
        const auto peer = roster_.address(detail.communicator, rank_, detail.peer);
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
            request = take(request_key, OTF2_TYPE_UINT64);
        }
        // Unknown, which is -1, becomes OTF2's "undefined".
        const auto tag = static_cast<std::uint32_t>(detail.tag);
        const auto bytes = static_cast<std::uint64_t>(detail.bytes);
        const bool sends = record_.kind == Kind::send;
        return request ? write(sends ? OTF2_EvtWriter_MpiIsend : OTF2_EvtWriter_MpiIrecv, *peer, detail.communicator,
                               tag, bytes, *request)
                       : write(sends ? OTF2_EvtWriter_MpiSend : OTF2_EvtWriter_MpiRecv, *peer, detail.communicator, tag,
                               bytes);
    }

    struct Call {
        OTF2_CollectiveOp code;
        std::uint32_t root;
    };

    // Nothing if a collective has to be a stand-in.
    [[nodiscard]] std::optional<Call> call_of(const Record& record) const {
        const trace::Detail& detail = record.detail;
        const auto operation = static_cast<trace::Operation>(detail.variant);
        std::size_t code =
            std::ranges::find(collective_names, draft_.definitions.names[record.name].text) - collective_names.begin();
        if (code == collective_names.size() || operation_of_code(code) != operation) {
            if (operation == trace::Operation::other) {
                return std::nullopt;
            }
            for (code = 0; operation_of_code(code) != operation; ++code) {
            }
        }
        const bool is_between_groups = roster_.sides_of(detail.communicator).remote.has_value();
        const std::optional<std::uint32_t> root = detail.peer == trace::unknown ? OTF2_COLLECTIVE_ROOT_NONE
                                                  : detail.peer == rank_ && is_between_groups
                                                      ? OTF2_COLLECTIVE_ROOT_SELF
                                                      : roster_.address(detail.communicator, rank_, detail.peer);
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
        if (!record_.was_posted && !began_) {
            begin_collective();
        }
        mark_number();
        if (const trace::Name& name = draft_.definitions.names[record_.name];
            name.text != collective_names[call->code] || !name.category.empty()) {
            mark(Mark::name, record_.name);
        }
        if (record_.was_posted || trace::distance(*began_, record_.time) != detail.lead) {
            mark(Mark::lead, detail.lead);
        }
        const auto sent = static_cast<std::uint64_t>(detail.bytes);
        const std::uint64_t received = take(received_key, OTF2_TYPE_UINT64, sent).value_or(sent);
        if (record_.was_posted) {
            return write(OTF2_EvtWriter_NonBlockingCollectiveComplete, call->code, detail.communicator, call->root,
                         sent, received, take_number(request_key));
        }
        write(OTF2_EvtWriter_MpiCollectiveEnd, call->code, detail.communicator, call->root, sent, received);
        find_next_collective();
        return true;
    }

    const Draft& draft_;
    const Roster& roster_;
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
