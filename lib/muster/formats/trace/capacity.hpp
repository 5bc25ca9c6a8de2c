#pragma once

// What a trace format can hold besides events. Whatever its row does not claim is named as left out.

#include <muster/formats/registry.hpp>
#include <muster/formats/trace/definition_parts.hpp>
#include <muster/trace/stream.hpp>

#include <set>

namespace muster::formats {

struct TraceCapacity {
    DefinitionParts parts;
    /// The attribute of the trace in which the format's reader keeps what its sink needs again.
    std::string_view own_attribute;
    /// The attributes of events are written as JSON, which has no NaN, no infinity, and no bytes but UTF-8.
    bool has_json_attributes = false;
    /// Events read back bit for bit, so any difference is a fault.
    bool is_exact = false;
};

/// Of a trace format.
[[nodiscard]] const TraceCapacity& capacity_of(const Format& format);

/// Finds out which definitions a trace's events imply by themselves, and so which of the others a format leaves out.
class DefinitionUse {
public:
    /// Both must outlive it.
    DefinitionUse(const trace::Definitions& definitions, const TraceCapacity& capacity);

    void add(const trace::Slice& slice);
    /// After the last slice.
    [[nodiscard]] DefinitionParts left_out() const;

private:
    const trace::Definitions* definitions_;
    const TraceCapacity* capacity_;
    std::vector<std::uint8_t> has_name_;
    std::vector<std::uint8_t> has_communicator_;
    std::set<trace::Location> locations_;
};

/// Passes all on to `sink`, and in the end tells `Context::omit` what was beyond the capacity of its format.
[[nodiscard]] std::unique_ptr<trace::Sink> naming_what_is_left_out(std::unique_ptr<trace::Sink> sink,
                                                                   const Context& context, const Format& format,
                                                                   const trace::Definitions& definitions,
                                                                   std::string file);

}  // namespace muster::formats
