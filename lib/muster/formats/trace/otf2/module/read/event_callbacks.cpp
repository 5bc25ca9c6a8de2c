#include <muster/formats/trace/otf2/module/read/event_callbacks.hpp>

#include <muster/formats/trace/otf2/module/read/event_builder.hpp>

namespace muster::formats::otf2 {
namespace {

using trace::Kind;
using Callbacks = OTF2_EvtReaderCallbacks;

template <class Handler, class... Fields>
void on_event(Callbacks* callbacks,
              OTF2_ErrorCode (*set)(Callbacks*, OTF2_CallbackCode (*)(OTF2_LocationRef, OTF2_TimeStamp, std::uint64_t,
                                                                      void*, OTF2_AttributeList*, Fields...)),
              Handler /*handler*/) {
    set(callbacks, [](OTF2_LocationRef, OTF2_TimeStamp tick, std::uint64_t, void* data, OTF2_AttributeList* list,
                      Fields... fields) {
        return guarded([&] {
            EventBuilder& builder = *static_cast<EventBuilder*>(data);
            builder.begin(tick, list);
            Handler()(builder, fields...);
        });
    });
}

template <class... Numbers>
void add_instant(EventBuilder& builder, std::string_view record, const std::array<FieldType, sizeof...(Numbers)>& types,
                 Numbers... values) {
    [[maybe_unused]] std::size_t index = 0;
    (builder.field_unless_undefined(types[index++], values), ...);
    builder.instant(record);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define ON(Record, ...) on_event(callbacks, OTF2_EvtReaderCallbacks_Set##Record##Callback, __VA_ARGS__)
#define INSTANT(Record, ...) \
    ON(Record, [](EventBuilder& to, auto... values) { add_instant(to, #Record, {__VA_ARGS__}, values...); });
// NOLINTEND(bugprone-macro-parentheses)

void listen_for_states(Callbacks* callbacks) {
    ON(Enter, [](EventBuilder& to, auto region) { to.state(Kind::enter, region); });
    ON(Leave, [](EventBuilder& to, auto region) { to.state(Kind::leave, region); });
    ON(CallingContextEnter, [](EventBuilder& to, auto... all) { to.context_state(Kind::enter, all...); });
    ON(CallingContextLeave, [](EventBuilder& to, auto context) { to.context_state(Kind::leave, context); });
}

void listen_for_values(Callbacks* callbacks) {
    ON(Metric,
       [](EventBuilder& to, auto id, auto count, auto types, auto values) { to.metric(id, {types, count}, values); });
    ON(ParameterInt, [](EventBuilder& to, auto id, auto value) { to.parameter(id, value); });
    ON(ParameterUnsignedInt, [](EventBuilder& to, auto id, auto value) { to.parameter(id, value); });
    ON(ParameterString, [](EventBuilder& to, auto id, auto string) {
        to.job().is_own() && id == stand_in_parameter ? to.stand_in(string)
                                                      : to.parameter(id, to.job().globals().text(string));
    });
}

void listen_for_mpi(Callbacks* callbacks) {
    constexpr auto send = [](EventBuilder& to, auto... all) { to.message(Kind::send, all...); };
    constexpr auto receive = [](EventBuilder& to, auto... all) { to.message(Kind::recv, all...); };
    constexpr auto collective = [](EventBuilder& to, auto... all) { to.collective_end(all...); };
    ON(MpiSend, send);
    ON(MpiIsend, send);
    ON(MpiRecv, receive);
    ON(MpiIrecv, receive);
    ON(MpiCollectiveBegin, [](EventBuilder& to) { to.collective_begin(); });
    ON(MpiCollectiveEnd, collective);
    ON(NonBlockingCollectiveComplete, collective);
}

void listen_for_program(Callbacks* callbacks) {
    ON(Unknown, [](EventBuilder& to) { to.unknown_record(); });
    ON(BufferFlush, [](EventBuilder& to, auto stop) { to.buffer_flush(stop); });
    ON(ProgramBegin, [](EventBuilder& to, auto name, std::uint32_t count, auto arguments) {
        to.field_unless_undefined({"program", Space::string}, name);
        for (std::uint32_t index = 0; index < count; ++index) {
            to.field(fmt::format("argument{}", index + 1), to.job().globals().text(arguments[index]));
        }
        to.instant("ProgramBegin");
    });
}

void listen_for_instants(Callbacks* callbacks) { MUSTER_OTF2_INSTANTS(INSTANT) }

#undef INSTANT
#undef ON

}  // namespace

const OTF2_EvtReaderCallbacks* event_callbacks() {
    static const auto callbacks = [] {
        Owned<Callbacks, OTF2_EvtReaderCallbacks_Delete> all(OTF2_EvtReaderCallbacks_New());
        for (const auto listen :
             {listen_for_states, listen_for_values, listen_for_mpi, listen_for_program, listen_for_instants}) {
            listen(all.get());
        }
        return all;
    }();
    return callbacks.get();
}

}  // namespace muster::formats::otf2
