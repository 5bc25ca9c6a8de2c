#pragma once

#include <muster/trace/query/search.hpp>

namespace muster::trace {

/// The states of one name that were entered at one place in the program.
struct SiteStatistics {
    NameId name = 0;
    /// Empty for states that have none.
    std::string site;
    std::string function;
    std::uint64_t calls = 0;
    /// Exclusive.
    Total time = 0;
    /// Of the messages, collectives and transfers in them. Unset if they hold none.
    std::optional<Total> bytes;
};

/// By falling time. It notes if no state has a site.
[[nodiscard]] MUSTER_INTERNAL std::vector<SiteStatistics> measure_sites(const Trace& trace, const Filter& filter);

}  // namespace muster::trace
