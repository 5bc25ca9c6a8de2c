#include <muster/formats/trace/otf2/module/write/record_forms.hpp>

#include <array>
#include <utility>

namespace muster::formats::otf2 {
namespace {

using Numbers = std::span<const std::uint64_t>;

template <auto write, class... Fields>
RecordForm form_of(OTF2_ErrorCode (* /*signature*/)(OTF2_EvtWriter*, OTF2_AttributeList*, OTF2_TimeStamp, Fields...),
                   std::string_view name, [[maybe_unused]] const std::array<FieldType, sizeof...(Fields)>& types) {
    [[maybe_unused]] std::size_t next = 0;
    return {.name = name,
            .slots = {RecordForm::Slot{types[next++], std::is_signed_v<Fields>,
                                       static_cast<std::uint64_t>(undefined_field<Fields>)}...},
            .write = [](OTF2_EvtWriter* writer, OTF2_AttributeList* list, OTF2_TimeStamp tick, Numbers numbers) {
                return [&]<std::size_t... at>(std::index_sequence<at...>) {
                    return write(writer, list, tick, static_cast<Fields>(numbers[at])...);
                }(std::index_sequence_for<Fields...>());
            }};
}

OTF2_ErrorCode write_metric(OTF2_EvtWriter* writer, OTF2_AttributeList* list, OTF2_TimeStamp tick, Numbers numbers) {
    std::array<OTF2_Type, UINT8_MAX> types;
    std::array<OTF2_MetricValue, UINT8_MAX> values;
    const auto count = static_cast<std::uint8_t>(numbers.size() / 2);
    for (std::size_t member = 0; member < count; ++member) {
        types[member] = static_cast<OTF2_Type>(numbers[1 + 2 * member]);
        values[member].unsigned_int = numbers[2 + 2 * member];
    }
    return OTF2_EvtWriter_Metric(writer, list, tick, static_cast<OTF2_MetricRef>(numbers[0]), count, types.data(),
                                 values.data());
}

OTF2_ErrorCode write_flush(OTF2_EvtWriter* writer, OTF2_AttributeList* list, OTF2_TimeStamp tick, Numbers numbers) {
    return OTF2_EvtWriter_BufferFlush(writer, list, tick, tick + numbers[0]);
}

OTF2_ErrorCode write_program(OTF2_EvtWriter* writer, OTF2_AttributeList* list, OTF2_TimeStamp tick, Numbers numbers) {
    const std::vector<OTF2_StringRef> strings(numbers.begin(), numbers.end());
    return OTF2_EvtWriter_ProgramBegin(writer, list, tick, strings[0], static_cast<std::uint32_t>(strings.size() - 1),
                                       strings.data() + 1);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FORM(Record, name, ...) form_of<OTF2_EvtWriter_##Record>(OTF2_EvtWriter_##Record, name, {__VA_ARGS__})
#define INSTANT(Record, ...) FORM(Record, #Record, __VA_ARGS__),
// NOLINTEND(bugprone-macro-parentheses)

const std::vector<RecordForm>& record_forms() {
    static const std::vector<RecordForm> forms{{},
                                               {.write = write_metric},
                                               {.name = "BufferFlush", .write = write_flush},
                                               {.name = "ProgramBegin", .write = write_program},
                                               FORM(CallingContextEnter, "", fields::stack, fields::unwind_distance),
                                               FORM(CallingContextLeave, "", fields::stack),
                                               FORM(ParameterString, "", "parameter", "value"),
                                               FORM(ParameterInt, "", "parameter", "value"),
                                               FORM(ParameterUnsignedInt, "", "parameter", "value"),
                                               MUSTER_OTF2_INSTANTS(INSTANT)};
    return forms;
}

#undef INSTANT
#undef FORM

}  // namespace muster::formats::otf2
