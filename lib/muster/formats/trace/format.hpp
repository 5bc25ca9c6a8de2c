#pragma once

#include <muster/formats/row/format.hpp>
#include <muster/formats/trace/definition_parts.hpp>
#include <muster/formats/trace/survey.hpp>

namespace muster::formats {

/// What a format can hold besides events. Whatever its row does not claim is named as left out.
struct TraceCapacity {
    DefinitionParts parts;
    /// The attribute of the trace in which the format's reader keeps what its sink needs again.
    std::string_view own_attribute;
    /// The attributes of events are written as JSON, which has no NaN, no infinity, and no bytes but UTF-8.
    bool has_json_attributes = false;
    /// Events read back bit for bit, so any difference is a fault.
    bool is_exact = false;
    /// Messages and collectives may be stored without their numbers.
    bool has_optional_numbers = false;
};

/// The arguments must outlive the sink.
using CreateTraceSink = std::unique_ptr<trace::Sink>(const Context& context, const trace::Definitions& definitions,
                                                     OutputFile& output);

struct TraceAbilities {
    void (*open)(const TraceSurvey&) = nullptr;
    CreateTraceSink* create = nullptr;
    TraceCapacity capacity;
    /// For a file whose head no format has recognised. It may read on; for a pipe it has to guess.
    bool (*recognise_past_head)(InputFile& file, ByteView head) = nullptr;
};

struct TraceFormat : Format, TraceAbilities {
    constexpr TraceFormat(const Naming& naming, const TraceAbilities& can) noexcept
        : Format{naming, Half::trace, can.open != nullptr, can.create != nullptr}, TraceAbilities(can) {}
};

/// `format` is of the trace half.
[[nodiscard]] inline const TraceFormat& as_trace_format(const Format& format) {
    return static_cast<const TraceFormat&>(format);
}
[[nodiscard]] inline const TraceCapacity& capacity_of(const Format& format) { return as_trace_format(format).capacity; }

}  // namespace muster::formats
