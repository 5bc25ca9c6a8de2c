#pragma once

#include <muster/trace/query/filter.hpp>
#include <muster/trace/time_text.hpp>

namespace muster::trace {

/// The time that `moment` stands for. One outside the trace draws a hint.
[[nodiscard]] MUSTER_INTERNAL Time resolve(const Moment& moment, const Trace& trace);

/// A filter as it was typed, before the names, the ranks and the start that it refers to are known.
struct MUSTER_INTERNAL Choice {
    /// By an option's name, without its dashes. Throws for another name, or a wrong value.
    void set(std::string_view option, const std::string& value);
    [[nodiscard]] Filter filter_for(const Trace& trace) const;

    std::optional<Moment> since;
    std::optional<Moment> until;
    /// As for `parse_ranks`. Unset: all.
    std::optional<std::string> ranks;
    /// As for `threads_matching`.
    std::vector<std::string> threads;
    NameChoice names;
    std::optional<std::uint8_t> kinds;
};

}  // namespace muster::trace
