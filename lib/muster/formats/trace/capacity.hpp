#pragma once

// Naming what is beyond the capacity of a trace format.

#include <muster/formats/trace/format.hpp>
#include <muster/trace/stream.hpp>

#include <set>

namespace muster::formats {

/// Finds out which definitions a trace's events imply by themselves, and so which of the others a format leaves out.
class DefinitionUse {
public:
    /// Both must outlive it.
    DefinitionUse(const trace::Definitions& definitions, const TraceCapacity& capacity);

    void add(const trace::Slice& slice);
    /// After the last slice.
    [[nodiscard]] DefinitionParts left_out() const;

private:
    [[nodiscard]] bool has_unused_names() const;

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
